add_library(ph_test_sample STATIC sample.c)
target_link_libraries(ph_test_sample PUBLIC ph_test_folder proofhouse_static)

foreach(topic flow misuse monitor no_memory threads)
  ph_add_test(api_${topic} test_${topic}.c LIBRARIES ph_test_sample)
endforeach()

foreach(function malloc calloc strdup posix_memalign mmap pthread_create)
  target_link_options(test_api_no_memory PRIVATE LINKER:--wrap=${function})
endforeach()
