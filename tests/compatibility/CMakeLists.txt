# What earlier releases wrote or compiled keeps working. README.md describes the frozen files.
set(release ${CMAKE_CURRENT_SOURCE_DIR}/2b434c8)

# The circuit is large enough for the library to share its work between threads.
add_test(NAME compatibility_circuit COMMAND dense bn128 12 circuit.r1cs witness.wtns)
set_tests_properties(compatibility_circuit PROPERTIES FIXTURES_SETUP compatibility_circuit)

# BEFORE puts the release's headers ahead of today's, which come with the libraries.
add_executable(test_compatibility_library client.c)
target_include_directories(test_compatibility_library BEFORE PRIVATE
                           ${release}/include ${release}/include/rapidsnark)
target_link_libraries(test_compatibility_library PRIVATE
                      proofhouse_shared rapidsnark_shared Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME compatibility_library COMMAND test_compatibility_library)
set_tests_properties(compatibility_library PROPERTIES FIXTURES_REQUIRED compatibility_circuit)

# A cross build has no C++ compiler, and cannot start the service directly.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(standard c99 c17 c++11)
  string(REGEX REPLACE "[0-9]+" "" language ${standard})
  string(REPLACE "+" "p" name compatibility_source_${standard})
  add_test(NAME ${name}
           COMMAND ${CMAKE_C_COMPILER} -x ${language} -std=${standard} -fsyntax-only -D_GNU_SOURCE
                   -Wall -Wextra -Wpedantic -Werror -I${PROJECT_SOURCE_DIR}/include
                   -I${PROJECT_SOURCE_DIR}/include/rapidsnark ${CMAKE_CURRENT_SOURCE_DIR}/client.c)
endforeach()

if(PROOFHOUSE_SERVICE)
  set(environment PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse> PROOFHOUSE_SANITIZE=${PROOFHOUSE_SANITIZE}
                  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/service)
  foreach(class Jobs PoRep)
    string(TOLOWER compatibility_store_${class} name)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest --verbose test_store.${class}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS service TIMEOUT 600 ENVIRONMENT "${environment}")
  endforeach()
  ph_require_filecoin_parameters(compatibility_store_porep)
endif()
