# Linked without the libraries' shared forms, so that it needs only the C library where it runs.
add_executable(gpu-check main.c chain.c filecoin.c made_up.c totals.c)
add_dependencies(gpu-check ph_tools proofhouse_static)
target_link_libraries(gpu-check PRIVATE ph_headers $<TARGET_FILE:ph_tools> $<TARGET_FILE:proofhouse_static>
                      -l:libjansson.a -l:libsodium.a -l:libyajl_s.a Threads::Threads ${CMAKE_DL_LIBS})
