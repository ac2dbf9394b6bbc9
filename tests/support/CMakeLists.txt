add_library(ph_test_support STATIC big.c random.c reference.c testing.c)
target_link_libraries(ph_test_support PUBLIC ph_test_headers)

add_executable(make-ptau make_ptau.c)
target_link_libraries(make-ptau PRIVATE ph_tools)
