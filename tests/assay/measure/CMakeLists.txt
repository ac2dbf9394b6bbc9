# A sanitizer would change the memory that the workload is there to use.
add_executable(assay_workload workload.c)
target_compile_options(assay_workload PRIVATE -fno-sanitize=all)
target_link_options(assay_workload PRIVATE -fno-sanitize=all)
target_link_libraries(assay_workload PRIVATE Threads::Threads)

foreach(name sampling outputs phases resources cgroups shortcuts interruption)
  assay_python_test(${name})
  set_property(TEST assay_${name} APPEND PROPERTY ENVIRONMENT
    "WORKLOAD=$<TARGET_FILE:assay_workload>" "SANITIZERS=${PROOFHOUSE_SANITIZE}")
endforeach()
assay_python_test(figures)
assay_python_test(suites)
