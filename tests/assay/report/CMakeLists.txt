assay_python_test(report)
assay_python_test(records)
assay_python_test(browser)
set_tests_properties(assay_browser PROPERTIES SKIP_REGULAR_EXPRESSION "skipped=")
