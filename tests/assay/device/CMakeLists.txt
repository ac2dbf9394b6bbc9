add_library(mock_nvml MODULE mock_nvml.c)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

assay_python_test(device)
set_property(TEST assay_device APPEND PROPERTY ENVIRONMENT
  "MOCK_NVML_FOLDER=$<TARGET_FILE_DIR:mock_nvml>")
