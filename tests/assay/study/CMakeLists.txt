assay_python_test(attribution)
assay_python_test(scaling)
assay_python_test(statements)
