add_executable(assay_spinner spinner.c)
target_compile_options(assay_spinner PRIVATE -fno-sanitize=all -fomit-frame-pointer)
target_link_options(assay_spinner PRIVATE -fno-sanitize=all)
target_link_libraries(assay_spinner PRIVATE Threads::Threads)

assay_python_test(profile)
assay_python_test(profile_reports)
set_property(TEST assay_profile APPEND PROPERTY ENVIRONMENT "SPINNER=$<TARGET_FILE:assay_spinner>")
set_property(TEST assay_profile_reports APPEND PROPERTY ENVIRONMENT
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/assay:${PROJECT_SOURCE_DIR}/tests/assay/report")

if(PROOFHOUSE_FUZZ)
  # The parser is compiled again here, for its coverage.
  add_executable(fuzz_stacks fuzz_stacks.c ${PROJECT_SOURCE_DIR}/src/assay/profile/stacks.c)
  target_compile_options(fuzz_stacks PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_stacks PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_stacks PRIVATE assay_internals)
  add_test(NAME fuzz_stacks COMMAND fuzz_stacks -seed=1 -runs=3000 -timeout=60
           -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/odd_stacks.txt)
  set_tests_properties(fuzz_stacks PROPERTIES LABELS fuzz)
endif()
