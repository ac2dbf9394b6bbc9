assay_python_test(arguments)
assay_python_test(plans)
assay_c_test(meaning test_meaning.c)
