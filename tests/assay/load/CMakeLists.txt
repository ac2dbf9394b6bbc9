assay_c_test(load_summary test_summary.c)
assay_python_test(load)
assay_python_test(service_plans)
assay_python_test(service_rules)
