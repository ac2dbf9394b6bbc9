# Generated constants and assembly, and the copies of each template. See src/field/instance.h.

set(PH_CURVES bn254 bls12_381)
set(PH_GENERATED ${PROJECT_BINARY_DIR}/generated)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  enable_language(ASM)
  set(PH_SCALAR_ISAS portable adx)
  set(PH_LANE_ISAS portable adx avx2 ifma)
  set(PH_EMULATED_ISAS emulated)
  set(PH_ASSEMBLY ${PH_GENERATED}/x86_64.S)
else()
  set(PH_SCALAR_ISAS portable)
  set(PH_LANE_ISAS portable)
endif()

set(PH_FLAGS_adx -mbmi2 -madx)
set(PH_FLAGS_avx2 ${PH_FLAGS_adx} -mavx2 -mfma)
set(PH_FLAGS_ifma ${PH_FLAGS_avx2} -mavx512f -mavx512ifma)
set(PH_IFMA_HEADER_ifma field/ifma.h)
# Only tests build this one: IFMA's lanes in plain C, with their bounds checked.
set(PH_IFMA_HEADER_emulated ${PROJECT_SOURCE_DIR}/tests/support/ifma_emulated.h)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
file(GLOB generators CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/generators/*.py
     ${PROJECT_SOURCE_DIR}/generators/orders/*.txt)
set(generated ${PH_GENERATED}/x86_64.S ${PH_GENERATED}/divsteps.h ${PH_GENERATED}/poseidon.h
    ${PH_GENERATED}/sha256.h)
foreach(curve IN LISTS PH_CURVES)
  list(APPEND generated ${PH_GENERATED}/${curve}.h ${PH_GENERATED}/${curve}_fq.h
       ${PH_GENERATED}/${curve}_fr.h)
endforeach()
add_custom_command(OUTPUT ${generated}
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/generators/generate.py ${PH_GENERATED}
  DEPENDS ${generators}
  COMMENT "Generating constants and assembly")
add_custom_target(generated DEPENDS ${generated})

# ph_instantiate(<list> <source> FIELD fq|fr [CURVES <curve>...] [GROUPS 1 2] [TAG <text>] ISAS <isa>...)
#
# Compiles the source for each curve, group and instruction set, and appends the objects to <list>.
# A copy's suffix is curve_isa, with the tag, or else one of several groups, in between.
function(ph_instantiate list source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FIELD;TAG" "CURVES;GROUPS;ISAS")
  if(NOT arg_CURVES)
    set(arg_CURVES ${PH_CURVES})
  endif()
  get_filename_component(stem ${source} NAME_WE)
  set(linted adx)
  if(avx2 IN_LIST arg_ISAS)
    set(linted avx2)
  endif()
  list(LENGTH arg_GROUPS group_count)
  if(group_count EQUAL 0)
    set(arg_GROUPS 0)
  endif()
  foreach(curve IN LISTS arg_CURVES)
    foreach(group IN LISTS arg_GROUPS)
      if(group_count GREATER 1)
        set(arg_TAG g${group})
      endif()
      foreach(isa IN LISTS arg_ISAS)
        string(JOIN _ suffix ${curve} ${arg_TAG} ${isa})
        set(target ${stem}_${suffix})
        add_library(${target} OBJECT ${source})
        add_dependencies(${target} generated)
        target_link_libraries(${target} PRIVATE ph_headers)
        target_compile_definitions(${target} PRIVATE
          PH_SUFFIX=${suffix} PH_GROUP=${group}
          PH_FIELD_HEADER="generated/${curve}_${arg_FIELD}.h" PH_CURVE_HEADER="generated/${curve}.h"
          PH_USE_ADX=$<BOOL:${PH_FLAGS_${isa}}> PH_USE_AVX2=$<STREQUAL:${isa},avx2>
          PH_USE_IFMA=$<IN_LIST:${isa},ifma$<SEMICOLON>emulated> PH_IFMA_HEADER="${PH_IFMA_HEADER_${isa}}")
        # Vectorised copies of freshly stored words would stall on store forwarding.
        target_compile_options(${target} PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize
          ${PH_FLAGS_${isa}} $<$<STREQUAL:${isa},emulated>:-Wno-psabi -UNDEBUG -O1>)
        # Editors and the linter see a few copies, which between them take every branch.
        if(NOT "${curve} ${isa}" MATCHES "^(bn254 portable|bls12_381 ${linted}|bn254 ifma)$")
          set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        endif()
        list(APPEND ${list} $<TARGET_OBJECTS:${target}>)
      endforeach()
    endforeach()
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()
