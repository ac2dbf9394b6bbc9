assay_python_test(arguments)
assay_python_test(plans)
