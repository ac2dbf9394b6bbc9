ph_add_test(service_jobs test_jobs.c LIBRARIES ph_service)

if(PROOFHOUSE_FUZZ)
  set(parsers http/access.c http/path.c net/address.c cli/service/arguments.c base/quantity.c)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_executable(fuzz_service fuzz_service.c ${parsers})
  target_compile_options(fuzz_service PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_service PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_service PRIVATE ph_service)
  add_test(NAME fuzz_service COMMAND fuzz_service -seed=1 -runs=30000 -max_len=400
                                     -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz_service.dict)
  set_tests_properties(fuzz_service PROPERTIES LABELS fuzz)
endif()

# The rest start the built programs directly, which a cross build cannot do.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(environment PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse> PROOFHOUSE_SANITIZE=${PROOFHOUSE_SANITIZE}
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "service_" name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS service TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
