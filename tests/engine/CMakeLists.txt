ph_add_test(engine_schedule test_schedule.c rig.c LIBRARIES ph_engine)
ph_add_test(engine_circom test_circom.c LIBRARIES ph_engine ph_test_sample)
target_include_directories(test_engine_circom PRIVATE ../api)
