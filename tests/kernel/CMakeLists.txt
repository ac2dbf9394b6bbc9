add_library(ph_kernel_oracles STATIC known_points.c polynomial.c)
target_link_libraries(ph_kernel_oracles PUBLIC ph_test_support)

foreach(name adder copies fixed_base msm msm_periodic msm_plan msm_shared multi_pairing ntt
             point_check qap quotient repeats scale sources sparse)
  ph_add_test(${name} ${name}.c LIBRARIES ph_kernel_oracles)
endforeach()

ph_add_test(stated_memory stated_memory.c LIBRARIES ph_kernel_oracles)
target_link_options(test_stated_memory PRIVATE LINKER:--wrap=ph_buffer_create,--wrap=ph_buffer_free)

if(ifma IN_LIST PH_LANE_ISAS)
  ph_add_test(ifma_batches ifma_batches.c LIBRARIES ph_kernel_oracles)
  foreach(curve bn254 bls12_381)
    set(wrap --wrap=ph_${curve}_fq_ifma_finish_sums)
    target_link_options(test_ifma_batches PRIVATE LINKER:${wrap}_1,${wrap}_2)
  endforeach()
endif()

if(PH_EMULATED_ISAS)
  set(kernels ${PROJECT_SOURCE_DIR}/src/kernel)
  ph_instantiate(emulated ${kernels}/affine_template.c FIELD fq GROUPS 1 2 ISAS emulated)
  ph_instantiate(emulated ${kernels}/jacobian_template.c FIELD fq GROUPS 1 2 ISAS emulated)
  ph_instantiate(emulated ${kernels}/ntt_template.c FIELD fr ISAS emulated)
  ph_add_test(emulated_ifma emulated_ifma.c ${emulated} LIBRARIES ph_kernel_oracles)
  add_test(NAME ifma_assembly
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_ifma_assembly.py)
  set_tests_properties(ifma_assembly PROPERTIES
                       ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/generators)
endif()
