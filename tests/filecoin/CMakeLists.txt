foreach(name params points porep)
  ph_add_test(filecoin_${name} ${name}.c LIBRARIES ph_gadget_circuits)
endforeach()
target_compile_definitions(test_filecoin_porep PRIVATE PH_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

ph_add_test(filecoin_bincode bincode.c LIBRARIES ph_test_support)

# The command with other sectors, for tests/long.
add_executable(three-partitions three_partitions.c)
target_link_libraries(three-partitions PRIVATE ph_commands ph_tools)

ph_add_test(filecoin_challenges challenges.c LIBRARIES ph_gadget_circuits)
target_compile_definitions(test_filecoin_challenges PRIVATE PH_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
