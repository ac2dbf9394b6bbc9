assay_c_test(rules test_rules.c made_up.c)
assay_c_test(simulation test_simulation.c made_up.c)
assay_python_test(guards)
assay_python_test(evidence)
