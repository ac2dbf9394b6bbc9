if(NOT PH_HAS_OPENCL OR CMAKE_CROSSCOMPILING)
  ph_say("Skipping the GPU tests, which need a native build with OpenCL.")
  return()
endif()

add_library(ph_gpu_rig STATIC rig.c ordering.c operations.c ${PROJECT_SOURCE_DIR}/bench/gpu_check/chain.c
            ${PROJECT_SOURCE_DIR}/bench/gpu_check/made_up.c)
target_include_directories(ph_gpu_rig PUBLIC ${PROJECT_SOURCE_DIR}/bench/gpu_check)
target_link_libraries(ph_gpu_rig PUBLIC ph_kernel_oracles ph_tools)
ph_add_test(gpu_proofs proofs.c LIBRARIES ph_gpu_rig)
ph_add_test(gpu_failures failures.c LIBRARIES ph_gpu_rig)
ph_add_test(gpu_compact compact.c LIBRARIES ph_gpu_rig)
ph_add_test(gpu_traffic traffic.c LIBRARIES ph_gpu_rig)
ph_add_test(gpu_late_drivers late_drivers.c LIBRARIES ph_gpu_rig)
add_test(NAME gpu_msm COMMAND test_msm opencl)
add_test(NAME gpu_msm_shared COMMAND test_msm_shared opencl)
add_test(NAME gpu_check COMMAND gpu-check opencl)
add_dependencies(test_gpu_proofs gpu-check)
set(tests gpu_proofs gpu_failures gpu_compact gpu_traffic gpu_late_drivers gpu_msm gpu_msm_shared gpu_check)

set(environment PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse> PROOFHOUSE_GPU_PROGRAMS=${PH_GPU_FOLDER}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/service:${PROJECT_SOURCE_DIR}/tests/farm
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/lsan.supp:print_suppressions=0)
add_library(mock_opencl SHARED mock_opencl.c)
target_include_directories(mock_opencl SYSTEM PRIVATE ${PH_OPENCL_HEADERS})
set_target_properties(mock_opencl PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock-opencl)
list(APPEND environment MOCK_OPENCL_FOLDER=$<TARGET_FILE_DIR:mock_opencl>)
if(PH_HAS_CUDA)
  add_library(mock_cuda SHARED mock_cuda.c ordering.c)
  target_include_directories(mock_cuda SYSTEM PRIVATE ${PH_CUDA_HEADERS})
  target_link_libraries(mock_cuda PRIVATE ph_internals)
  target_link_options(mock_cuda PRIVATE LINKER:--exclude-libs=ALL)
  set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)
  list(APPEND environment MOCK_CUDA=$<TARGET_FILE_DIR:mock_cuda> PROOFHOUSE_NVCC=${PROOFHOUSE_NVCC}
       PROOFHOUSE_CUDA_HEADERS=${PH_CUDA_HEADERS})
endif()

add_executable(gpu-simulated simulated.c)
target_link_libraries(gpu-simulated PRIVATE ph_gpu_rig)
find_file(PH_OCLGRIND_ICD liboclgrind-rt-icd.so PATHS /usr/lib /usr/lib64 /usr/local/lib
          PATH_SUFFIXES oclgrind)
list(APPEND environment GPU_SIMULATED=$<TARGET_FILE:gpu-simulated> GPU_IS_SANITIZED=${PROOFHOUSE_SANITIZE})
if(PH_OCLGRIND_ICD)
  list(APPEND environment OCLGRIND_ICD=${PH_OCLGRIND_ICD})
endif()

set(modules commands compiled listing oclgrind)
if(PROOFHOUSE_SERVICE)
  list(APPEND modules service farm)
endif()
foreach(module IN LISTS modules)
  add_test(NAME gpu_${module} COMMAND Python3::Interpreter -B -m unittest --verbose test_${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  list(APPEND tests gpu_${module})
endforeach()
# PoCL uses every core, and keeps what it has compiled for the next test.
set_tests_properties(${tests} PROPERTIES LABELS gpu TIMEOUT 900 SKIP_RETURN_CODE 77 RESOURCE_LOCK opencl
                     ENVIRONMENT "${environment}")
if(PH_HAS_CUDA)
  set_property(TEST gpu_late_drivers APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:mock_cuda>)
endif()
