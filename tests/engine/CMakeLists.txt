foreach(topic schedule tasks deadlines sharing)
  ph_add_test(engine_${topic} test_${topic}.c rig.c rig_scheme.c)
  target_link_options(test_engine_${topic} PRIVATE LINKER:--wrap=ph_buffer_free)
endforeach()

foreach(topic circom precompute)
  ph_add_test(engine_${topic} test_${topic}.c LIBRARIES ph_test_sample)
  target_include_directories(test_engine_${topic} PRIVATE ../api)
endforeach()
