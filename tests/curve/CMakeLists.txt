ph_add_test(group group.c LIBRARIES ph_test_support)
ph_add_test(pairing pairing.c LIBRARIES ph_test_support)

# Constant time is a property of the machine code that ships.
find_program(VALGRIND valgrind)
find_path(VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
if(VALGRIND AND VALGRIND_INCLUDE_DIR AND CMAKE_BUILD_TYPE STREQUAL "Release"
   AND NOT CMAKE_CROSSCOMPILING AND NOT PROOFHOUSE_SANITIZE AND NOT PROOFHOUSE_FUZZ)
  add_executable(test_constant_time constant_time.c)
  target_include_directories(test_constant_time SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIR})
  target_link_libraries(test_constant_time PRIVATE ph_tools ph_test_support)
  target_link_options(test_constant_time PRIVATE LINKER:--wrap=ph_declassify)
  add_test(NAME constant_time COMMAND ${VALGRIND} --quiet $<TARGET_FILE:test_constant_time>)
endif()
