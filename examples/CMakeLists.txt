add_executable(dense dense.c)
target_link_libraries(dense PRIVATE ph_internals)
