# These start the built programs directly, which a cross build cannot do.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "cli_" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 600 ENVIRONMENT
    "PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse>;PROOFHOUSE_SANITIZE=${PROOFHOUSE_SANITIZE}")
endforeach()
ph_require_filecoin_parameters(cli_filecoin_end_to_end)
