add_executable(dense dense.c)
target_link_libraries(dense PRIVATE ph_internals)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE proofhouse_shared)

add_executable(preimage preimage.c)
target_link_libraries(preimage PRIVATE ph_circuits)
