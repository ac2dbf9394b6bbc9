add_library(ph_test_folder STATIC folder.c)
target_include_directories(ph_test_folder PUBLIC .)
target_link_libraries(ph_test_folder PUBLIC PkgConfig::cmocka)

foreach(topic arguments cores job json memory ordered output pool text unicode)
  ph_add_test(base_${topic} test_${topic}.c LIBRARIES ph_test_folder)
endforeach()
target_link_options(test_base_output PRIVATE LINKER:--wrap=access)
target_link_options(test_base_pool PRIVATE LINKER:--wrap=ph_start_thread)
