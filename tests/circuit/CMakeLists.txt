add_library(ph_gadget_circuits STATIC gadget_circuits.c evaluation.c)
target_link_libraries(ph_gadget_circuits PUBLIC ph_test_support ph_tools)

foreach(name builder gadgets repeated template)
  ph_add_test(circuit_${name} ${name}.c LIBRARIES ph_gadget_circuits)
endforeach()

# Our side of the comparisons in tests/long.
add_executable(dump-circuit dump.c)
target_link_libraries(dump-circuit PRIVATE ph_gadget_circuits)

if(PH_EMULATED_ISAS)
  ph_instantiate(emulated_poseidon ${PROJECT_SOURCE_DIR}/src/circuit/poseidon_template.c
                 FIELD fr CURVES bls12_381 ISAS emulated)
  ph_add_test(circuit_emulated_poseidon emulated_poseidon.c ${emulated_poseidon}
              LIBRARIES ph_test_support)
endif()
