# ctest gives each target a short run. For a long one, once ctest has made the seeds:
#
#   mkdir corpus && BUILD/bin/fuzz_import -max_total_time=600 corpus BUILD/tests/assay/fuzz/seeds

if(NOT PROOFHOUSE_FUZZ)
  return()
endif()

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_test(NAME fuzz_import_seeds
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/make_seeds.py ${seeds})
set_tests_properties(fuzz_import_seeds PROPERTIES LABELS fuzz FIXTURES_SETUP import_seeds
                     ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/assay/import)

# The importers are compiled again here, for their coverage.
file(GLOB importers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/assay/import/*.c)
add_executable(fuzz_import fuzz_import.c ${importers})
target_compile_options(fuzz_import PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz_import PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_import PRIVATE assay_internals)
add_test(NAME fuzz_import
         COMMAND fuzz_import -seed=1 -runs=3000 -timeout=60 -malloc_limit_mb=64 ${seeds})
set_tests_properties(fuzz_import PROPERTIES LABELS fuzz FIXTURES_REQUIRED import_seeds)

file(GLOB tracers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/assay/trace/*.c)
add_executable(fuzz_trace fuzz_trace.c ${tracers})
target_compile_options(fuzz_trace PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz_trace PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz_trace PRIVATE assay_internals)
add_test(NAME fuzz_trace
         COMMAND fuzz_trace -seed=1 -runs=500 -timeout=60 -malloc_limit_mb=64
                 -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/trace_seed.json)
set_tests_properties(fuzz_trace PROPERTIES LABELS fuzz)
