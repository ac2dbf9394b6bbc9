add_library(ph_test_rapidsnark STATIC fixture.c)
target_link_libraries(ph_test_rapidsnark PUBLIC rapidsnark_shared ph_test_folder proofhouse_static)

foreach(topic prover verifier threads)
  ph_add_test(rapidsnark_${topic} test_${topic}.c LIBRARIES ph_test_rapidsnark)
endforeach()

if(PROOFHOUSE_SANITIZE OR CMAKE_CROSSCOMPILING)
  # Sanitizers and qemu do not support new threads in the child of a threaded process.
  target_compile_definitions(test_rapidsnark_threads PRIVATE CHILD_HAS_ONE_CORE)
else()
  add_test(NAME rapidsnark_installed
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_installed.py)
  set_tests_properties(rapidsnark_installed PROPERTIES ENVIRONMENT
                       PROOFHOUSE_BUILD=${PROJECT_BINARY_DIR})
endif()
