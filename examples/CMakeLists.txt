add_executable(dense dense.c)
target_link_libraries(dense PRIVATE ph_internals)

foreach(example embed sector)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE proofhouse_shared)
endforeach()

add_executable(preimage preimage.c)
target_link_libraries(preimage PRIVATE ph_tools)
