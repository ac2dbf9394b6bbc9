add_library(ph_test_sample STATIC sample.c)
target_link_libraries(ph_test_sample PUBLIC ph_test_folder proofhouse_static)

foreach(topic filecoin flow generator jobs misuse monitor no_memory options partitions threads)
  ph_add_test(api_${topic} test_${topic}.c LIBRARIES ph_test_sample)
endforeach()

foreach(topic filecoin no_memory)
  target_compile_definitions(test_api_${topic} PRIVATE
                             PH_DATA="${PROJECT_SOURCE_DIR}/tests/filecoin/data")
endforeach()
foreach(topic generator no_memory)
  target_compile_definitions(test_api_${topic} PRIVATE PH_SOURCE="${PROJECT_SOURCE_DIR}")
endforeach()
ph_require_filecoin_parameters(api_filecoin)
target_sources(test_api_partitions PRIVATE letters_scheme.c)
target_sources(test_api_no_memory PRIVATE letters_scheme.c)

ph_add_test(api_symbols test_symbols.c LIBRARIES ph_test_folder)
target_compile_definitions(test_api_symbols PRIVATE PH_LIBRARY="$<TARGET_FILE:proofhouse_shared>")
add_dependencies(test_api_symbols proofhouse_shared)

foreach(function malloc calloc strdup posix_memalign mmap pthread_create)
  target_link_options(test_api_no_memory PRIVATE LINKER:--wrap=${function})
endforeach()
