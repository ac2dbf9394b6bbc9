foreach(topic messages tries)
  ph_add_test(farm_${topic} ${topic}.c LIBRARIES ph_service)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "farm_" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse>
      PROOFHOUSE_SANITIZE=${PROOFHOUSE_SANITIZE}
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/peers)
  if(module STREQUAL test_security)
    list(APPEND environment TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS farm TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
