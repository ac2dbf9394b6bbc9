# ctest gives each target a short run. For a long one, once ctest has made the seeds:
#
#   mkdir corpus && BUILD/bin/fuzz_zkey -max_total_time=600 corpus BUILD/tests/fuzz/seeds/zkey

if(NOT PROOFHOUSE_TESTS OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "PROOFHOUSE_FUZZ needs clang, and PROOFHOUSE_TESTS")
endif()

# Coverage of the arithmetic would only cost time.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB parsers CONFIGURE_DEPENDS ${src}/api/*.c ${src}/circom/*.c ${src}/base/json.c
     ${src}/circom/witness/*.c
     ${src}/base/arguments.c ${src}/base/unicode.c
     ${src}/field/numeral.c ${src}/filecoin/common/base64.c ${src}/filecoin/common/json_tree.c
     ${src}/filecoin/common/params.c ${src}/filecoin/request_read.c ${src}/filecoin/porep/phase1_*.c ${src}/filecoin/common/points.c
     ${src}/filecoin/common/bincode.c ${src}/filecoin/post/decode.c ${src}/filecoin/snap/decode.c)
set_source_files_properties(${parsers} TARGET_DIRECTORY ph_objects
                            PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz_seeds
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/make_seeds.py ${seeds})
set_tests_properties(fuzz_seeds PROPERTIES LABELS fuzz FIXTURES_SETUP seeds ENVIRONMENT
  "PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")

add_library(ph_fuzz_target STATIC target.c generator.c)
target_compile_definitions(ph_fuzz_target PRIVATE PH_SEEDS="${seeds}")
target_link_libraries(ph_fuzz_target PUBLIC ph_test_headers)

# ph_add_fuzzer(<name> <runs that take a few seconds> <more sources>...)
function(ph_add_fuzzer name runs)
  add_executable(fuzz_${name} fuzz_${name}.c ${ARGN})
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE ph_fuzz_target ph_tools)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=${runs} -timeout=60
                                     -malloc_limit_mb=64 ${seeds}/${name})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz FIXTURES_REQUIRED seeds)
endfunction()

file(GLOB command_line CONFIGURE_DEPENDS ${src}/cli/*.c)
list(FILTER command_line EXCLUDE REGEX "/main\\.c$")

ph_add_fuzzer(zkey 200)
ph_add_fuzzer(history 20000)
ph_add_fuzzer(ptau 100)
ph_add_fuzzer(wtns 600)
ph_add_fuzzer(r1cs 2000)
ph_add_fuzzer(vk 2000)
ph_add_fuzzer(json_key 300)
ph_add_fuzzer(proof 1200)
ph_add_fuzzer(public 1000)
ph_add_fuzzer(numeral 50000)
ph_add_fuzzer(wasm 300)
ph_add_fuzzer(tape 1000)
ph_add_fuzzer(inputs 5000)
ph_add_fuzzer(sym 10000)
ph_add_fuzzer(phase1 2000)
ph_add_fuzzer(post 5000)
ph_add_fuzzer(snap 20000)
ph_add_fuzzer(base64 100000)
ph_add_fuzzer(params 2000)
ph_add_fuzzer(filecoin_proof 5000)
ph_add_fuzzer(arguments 100000 ${command_line})
if(PROOFHOUSE_SERVICE)
  ph_add_fuzzer(grpc 30000 ${src}/grpc/protobuf.c ${src}/grpc/spool.c ${src}/grpc/submission.c
                ${src}/grpc/wire.c ${src}/net/networks.c)
  ph_add_fuzzer(cuzk_config 30000 ${src}/cli/service/cuzk_config.c ${src}/cli/service/toml.c)
  target_link_libraries(fuzz_grpc PRIVATE ph_service)
endif()
ph_add_fuzzer(farm 20000 ${src}/farm/message.c ${src}/farm/names.c ${src}/farm/roster.c)
