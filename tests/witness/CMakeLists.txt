add_library(ph_test_generator STATIC rig.c)
target_compile_definitions(ph_test_generator PUBLIC PH_CIRCUITS="${CMAKE_CURRENT_SOURCE_DIR}/circuits")
target_link_libraries(ph_test_generator PUBLIC ph_test_support)

ph_add_test(witness_operators operators.c LIBRARIES ph_test_support)
ph_add_test(witness_tapes tapes.c LIBRARIES ph_test_generator)
ph_add_test(witness_limits limits.c LIBRARIES ph_test_generator)
ph_add_test(witness_memory memory.c LIBRARIES ph_test_generator)
target_link_options(test_witness_memory PRIVATE
                    LINKER:--wrap=ph_buffer_create,--wrap=ph_buffer_reserve,--wrap=ph_buffer_free)
