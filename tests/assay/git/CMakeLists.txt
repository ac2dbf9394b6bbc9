assay_python_test(git)
