add_executable(kernels kernels.c)
target_link_libraries(kernels PRIVATE ph_internals)

add_executable(resident resident.c)
target_link_libraries(resident PRIVATE ph_internals)

add_executable(witnesses witnesses.c)
target_link_libraries(witnesses PRIVATE ph_internals)

add_executable(many-cores many_cores.c $<TARGET_OBJECTS:ph_commands>)
target_link_libraries(many-cores PRIVATE ph_tools)
target_link_options(many-cores PRIVATE
                    LINKER:--wrap=ph_pool_run,--wrap=ph_output_write,--wrap=ph_output_sync)

if(ifma IN_LIST PH_LANE_ISAS)
  ph_instantiate(products products.c FIELD fq ISAS avx2 ifma)
  add_executable(limits limits.c ${products})
  target_link_libraries(limits PRIVATE ph_internals)
endif()

add_executable(msm-ablation msm_ablation/main.c msm_ablation/techniques.c)
target_link_libraries(msm-ablation PRIVATE ph_internals)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME msm_ablation
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/msm_ablation/test_combinations.py
                   $<TARGET_FILE:msm-ablation>)
endif()
