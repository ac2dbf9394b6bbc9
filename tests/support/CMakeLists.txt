add_library(ph_test_support STATIC big.c random.c reference.c testing.c)
target_link_libraries(ph_test_support PUBLIC ph_test_headers)
