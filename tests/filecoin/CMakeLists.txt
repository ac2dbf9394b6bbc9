foreach(name params points published)
  ph_add_test(filecoin_${name} ${name}.c LIBRARIES ph_gadget_circuits)
endforeach()
foreach(name porep challenges post snap)
  ph_add_test(filecoin_${name} ${name}.c LIBRARIES ph_gadget_circuits)
  target_compile_definitions(test_filecoin_${name}
                             PRIVATE PH_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
endforeach()
ph_add_test(filecoin_sharing sharing.c LIBRARIES ph_gadget_circuits)
target_link_options(test_filecoin_sharing PRIVATE LINKER:--wrap=ph_buffer_create,--wrap=ph_buffer_free)
ph_add_test(filecoin_bincode bincode.c LIBRARIES ph_test_support)

# The command with other sectors, for tests/long.
add_executable(ten-partitions ten_partitions.c)
target_link_libraries(ten-partitions PRIVATE ph_commands ph_tools)

# The command and the service's log with other published digests, for tests/cli.
add_executable(other-digests other_digests.c)
target_link_libraries(other-digests PRIVATE ph_commands ph_tools)
add_executable(log-keys log_keys.c other_digests.c)
target_link_libraries(log-keys PRIVATE ph_internals)
