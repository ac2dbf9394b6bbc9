add_library(ph_headers INTERFACE)
target_include_directories(ph_headers INTERFACE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR})
set(dependencies Threads::Threads PkgConfig::jansson PkgConfig::sodium PkgConfig::yajl ${CMAKE_DL_LIBS})

ph_instantiate(objects field/scalar_template.c FIELD fr ISAS ${PH_SCALAR_ISAS})
ph_instantiate(objects curve/group_template.c FIELD fq GROUPS 1 2 ISAS ${PH_SCALAR_ISAS})
ph_instantiate(objects curve/pairing_template.c FIELD fq GROUPS 2 ISAS ${PH_SCALAR_ISAS})
ph_instantiate(objects kernel/affine_template.c FIELD fq GROUPS 1 2 ISAS ${PH_LANE_ISAS})
ph_instantiate(objects kernel/jacobian_template.c FIELD fq GROUPS 1 2 ISAS ${PH_LANE_ISAS})
ph_instantiate(objects kernel/ntt_template.c FIELD fr ISAS ${PH_LANE_ISAS})
ph_instantiate(objects circuit/poseidon_template.c FIELD fr CURVES bls12_381 ISAS ${PH_LANE_ISAS})

file(GLOB sources CONFIGURE_DEPENDS
     base/*.c field/*.c curve/*.c kernel/*.c gpu/*.c backend/*.c groth16/*.c circuit/*.c
     scheme/*.c circom/*.c circom/*/*.c filecoin/*.c filecoin/*/*.c engine/*.c api/*.c)
# Only the command uses these, for ceremonies and development, so libproofhouse does not need libb2.
file(GLOB tools CONFIGURE_DEPENDS circom/ceremony/*.c circom/import/*.c circom/solidity.c
     circuit/digest.c filecoin/common/params_setup.c filecoin/porep/phase1_write.c
     filecoin/*/sample*.c)
list(REMOVE_ITEM sources ${tools})
list(FILTER sources EXCLUDE REGEX "_template\\.c$")
# As in the templates, vectorised copies of freshly stored words would stall on store forwarding.
set_source_files_properties(circom/witness/element.c circom/witness/machine.c circom/witness/tape.c
                            PROPERTIES COMPILE_OPTIONS "-fno-tree-vectorize;-fno-tree-slp-vectorize")
set_source_files_properties(${PH_ASSEMBLY} PROPERTIES GENERATED ON)
include(${PROJECT_SOURCE_DIR}/cmake/gpu.cmake)
foreach(finding PH_HAS_OPENCL PH_HAS_CUDA PH_CUDA_HEADERS PH_GPU_FOLDER)
  set(${finding} ${${finding}} PARENT_SCOPE)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/cmake/parts.h.in ${PH_GENERATED}/parts.h)
set_source_files_properties(gpu/driver.c PROPERTIES COMPILE_DEFINITIONS "${PH_GPU_DEFINITIONS}")
add_library(ph_objects OBJECT ${sources} ${PH_ASSEMBLY} ${PH_GPU_SOURCES})
target_include_directories(ph_objects SYSTEM PRIVATE ${PH_GPU_HEADERS})
add_dependencies(ph_objects generated)
target_link_libraries(ph_objects PRIVATE ph_headers ${dependencies})
set_source_files_properties(api/context.c PROPERTIES COMPILE_DEFINITIONS
                            PH_VERSION="${PROJECT_VERSION}")
list(APPEND objects $<TARGET_OBJECTS:ph_objects>)

add_library(proofhouse_shared SHARED ${objects})
add_library(proofhouse_static STATIC ${objects})
foreach(library proofhouse_shared proofhouse_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME proofhouse LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
target_link_libraries(proofhouse_shared PRIVATE ${dependencies})
target_link_libraries(proofhouse_static INTERFACE ${jansson_LDFLAGS} ${sodium_LDFLAGS} ${yajl_LDFLAGS}
                      -pthread -ldl)
set_target_properties(proofhouse_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      EXPORT_NAME proofhouse)
set_target_properties(proofhouse_static PROPERTIES EXPORT_NAME static)
target_link_options(proofhouse_shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

# The program, the tests and the benchmarks also reach below the public API.
add_library(ph_internals INTERFACE)
target_link_libraries(ph_internals INTERFACE proofhouse_static ph_headers ${dependencies})

# The shared libb2 loads OpenMP's runtime, which under OMP_PROC_BIND pins the process to one core.
pkg_check_modules(b2 REQUIRED libb2)
find_library(PH_B2_LIBRARY NAMES libb2.a b2 HINTS ${b2_LIBRARY_DIRS} REQUIRED)
add_library(ph_tools STATIC ${tools})
add_dependencies(ph_tools generated)
target_link_libraries(ph_tools PUBLIC ph_internals ${PH_B2_LIBRARY})
target_include_directories(ph_tools SYSTEM PUBLIC ${b2_INCLUDE_DIRS})

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_library(ph_commands OBJECT ${commands})
add_dependencies(ph_commands generated)
target_link_libraries(ph_commands PRIVATE ph_tools)
add_executable(proofhouse $<TARGET_OBJECTS:ph_commands>)
target_link_libraries(proofhouse PRIVATE ph_tools)

if(PROOFHOUSE_SERVICE)
  add_subdirectory(cli/service)
endif()
add_subdirectory(rapidsnark)
