# The native files of the npm package and the wheel, which only `make bindings` builds. Each holds
# libproofhouse, and finds the libraries that it needs in its own folder.

function(ph_add_binding name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE proofhouse_static)
  set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  # The code stays loaded, because the library's threads may outlive whoever loaded it.
  target_link_options(${name} PRIVATE -s LINKER:-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
endfunction()

ph_add_binding(proofhouse_node node/src addon.c handle.c operations.c threads.c)
target_include_directories(proofhouse_node SYSTEM PRIVATE node/node_modules/node-api-headers/include)

# Only Python calls the library's functions, so the linker would otherwise leave them out.
ph_add_binding(proofhouse_python python cancel.c)
target_link_options(proofhouse_python PRIVATE
                    LINKER:--whole-archive,$<TARGET_FILE:proofhouse_static>,--no-whole-archive)

add_custom_target(bindings DEPENDS proofhouse_node proofhouse_python)
