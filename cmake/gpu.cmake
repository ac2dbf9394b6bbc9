# The GPU drivers that can be built here, as PH_GPU_SOURCES, and the programs that they embed. Only
# headers and nvcc are needed: the drivers' libraries are loaded at run time.

set(gpu ${PROJECT_SOURCE_DIR}/src/gpu)
set(PH_GPU_FOLDER ${PH_GENERATED}/gpu)
file(GLOB kernels CONFIGURE_DEPENDS ${gpu}/kernels/*.cl)
set(stems bn254_fr bn254_g1 bn254_g2 bls12_381_fr bls12_381_g1 bls12_381_g2)
list(TRANSFORM stems PREPEND ${PH_GPU_FOLDER}/)

macro(ph_add_driver driver suffix headers)
  list(TRANSFORM stems APPEND .${suffix} OUTPUT_VARIABLE programs)
  add_custom_command(OUTPUT ${programs} ${PH_GPU_FOLDER}/${driver}_programs.c
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/generators/gpu.py ${gpu} ${PH_GPU_FOLDER} ${driver}
    DEPENDS ${kernels} ${gpu}/shapes.h ${PROJECT_SOURCE_DIR}/generators/gpu.py
            ${PROJECT_SOURCE_DIR}/generators/parameters.py
    COMMENT "Joining the kernels for ${driver}")
  file(GLOB driver_sources CONFIGURE_DEPENDS ${gpu}/drivers/${driver}*.c)
  list(APPEND PH_GPU_SOURCES ${driver_sources} ${PH_GPU_FOLDER}/${driver}_programs.c)
  list(APPEND PH_GPU_HEADERS ${headers})
  string(TOUPPER PH_HAS_${driver} has_driver)
  set(${has_driver} ON)
  list(APPEND PH_GPU_DEFINITIONS ${has_driver})
endmacro()

if(PROOFHOUSE_OPENCL)
  find_path(PH_OPENCL_HEADERS CL/cl.h)
  if(PH_OPENCL_HEADERS)
    ph_add_driver(opencl cl ${PH_OPENCL_HEADERS})
  else()
    ph_say("Building without OpenCL: CL/cl.h was not found.")
  endif()
endif()

if(NOT PROOFHOUSE_CUDA)
  return()
endif()
find_program(PROOFHOUSE_NVCC nvcc PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(NOT PROOFHOUSE_NVCC)
  ph_say("Building without CUDA: nvcc was not found.")
  return()
endif()

get_filename_component(toolkit ${PROOFHOUSE_NVCC} DIRECTORY)
find_path(PH_CUDA_HEADERS cuda.h HINTS ${toolkit}/..
          PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
# Newer GPUs compile the PTX themselves.
set(nvcc ${PROOFHOUSE_NVCC} --fatbin -I ${PH_CUDA_HEADERS} -Xfatbin=-compress-all
         --gpu-architecture=compute_80 --gpu-code=sm_80,sm_90,compute_80)
file(WRITE ${PH_GPU_FOLDER}/probe.cu "__global__ void probe() {}\n")
execute_process(COMMAND ${nvcc} probe.cu WORKING_DIRECTORY ${PH_GPU_FOLDER}
                RESULT_VARIABLE failure OUTPUT_VARIABLE complaint ERROR_VARIABLE complaint)
if(failure OR NOT PH_CUDA_HEADERS)
  ph_say("Building without CUDA: ${PROOFHOUSE_NVCC} fails, or cuda.h is missing. ${complaint}")
  return()
endif()

ph_add_driver(cuda cu ${PH_CUDA_HEADERS})
foreach(stem IN LISTS stems)
  add_custom_command(OUTPUT ${stem}.fatbin ${stem}.log
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/logged ${stem}.log ${nvcc} --resource-usage
            $<$<BOOL:${PROOFHOUSE_WERROR}>:--Werror=all-warnings> -o ${stem}.fatbin ${stem}.cu
    DEPENDS ${stem}.cu COMMAND_EXPAND_LISTS VERBATIM)
  set_property(SOURCE ${PH_GPU_FOLDER}/cuda_programs.c APPEND PROPERTY OBJECT_DEPENDS ${stem}.fatbin)
  list(APPEND PH_GPU_SOURCES ${stem}.fatbin)
endforeach()
