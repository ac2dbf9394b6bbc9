# A consumer could not link a sanitized or cross-compiled library with plain flags.
if(NOT PROOFHOUSE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME install COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py)
  set_tests_properties(install PROPERTIES ENVIRONMENT PROOFHOUSE_BUILD=${PROJECT_BINARY_DIR})
endif()
