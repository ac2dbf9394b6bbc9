foreach(name paths formats markers emitters)
  assay_python_test(trace_${name})
endforeach()

set_property(TEST assay_trace_emitters APPEND PROPERTY ENVIRONMENT
  "CC=${CMAKE_C_COMPILER}" "SANITIZERS=${PROOFHOUSE_SANITIZE}")
