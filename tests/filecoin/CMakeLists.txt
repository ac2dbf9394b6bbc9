foreach(name params points porep)
  ph_add_test(filecoin_${name} ${name}.c LIBRARIES ph_gadget_circuits)
endforeach()
target_compile_definitions(test_filecoin_porep PRIVATE PH_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
