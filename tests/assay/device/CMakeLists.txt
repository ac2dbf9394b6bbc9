add_library(mock_nvml MODULE mock_nvml.c)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

assay_python_test(device)
set_property(TEST assay_device APPEND PROPERTY ENVIRONMENT
  "MOCK_NVML_FOLDER=$<TARGET_FILE_DIR:mock_nvml>")

add_library(mock_nvml_v3 MODULE mock_nvml.c)
target_compile_definitions(mock_nvml_v3 PRIVATE ONLY_V3)
set_target_properties(mock_nvml_v3 PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock_v3)

assay_python_test(device_drivers)
set_property(TEST assay_device_drivers APPEND PROPERTY ENVIRONMENT
  "MOCK_NVML_FOLDER=$<TARGET_FILE_DIR:mock_nvml>"
  "MOCK_NVML_V3_FOLDER=$<TARGET_FILE_DIR:mock_nvml_v3>")
