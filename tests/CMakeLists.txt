pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp)

add_library(ph_test_headers INTERFACE)
target_include_directories(ph_test_headers INTERFACE .)
target_link_libraries(ph_test_headers INTERFACE ph_internals PkgConfig::cmocka PkgConfig::gmp)

# ph_add_test(<name> <source or object>... [LIBRARIES <library>...]): one cmocka program.
function(ph_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} ph_test_headers)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

include(filecoin/parameters.cmake)
foreach(folder support base field curve kernel groth16 circuit witness filecoin api engine gpu rapidsnark
               cli install docs lint compatibility)
  add_subdirectory(${folder})
endforeach()
if(PROOFHOUSE_SERVICE)
  add_subdirectory(service)
  add_subdirectory(scheme)
  add_subdirectory(grpc)
endif()
if(PROOFHOUSE_FARM)
  add_subdirectory(farm)
endif()
