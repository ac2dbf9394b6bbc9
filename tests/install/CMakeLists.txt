# A consumer could not link a sanitized or cross-compiled library with plain flags.
if(PROOFHOUSE_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()
foreach(topic install completions parts)
  add_test(NAME ${topic} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set(environment PROOFHOUSE_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/docs)
  set_tests_properties(${topic} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
