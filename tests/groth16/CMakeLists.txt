add_library(ph_groth16_fixtures STATIC circuit.c entropy.c memory_key.c)
target_link_libraries(ph_groth16_fixtures PUBLIC ph_test_support)

foreach(name prove verify zero_knowledge)
  ph_add_test(groth16_${name} ${name}.c LIBRARIES ph_groth16_fixtures)
endforeach()
