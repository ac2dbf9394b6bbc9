assay_c_test(counters test_counters.c)
