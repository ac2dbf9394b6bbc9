pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# assay_c_test(<name> <source>...): one cmocka program.
function(assay_c_test name)
  add_executable(test_assay_${name} ${ARGN})
  target_link_libraries(test_assay_${name} PRIVATE assay_internals PkgConfig::cmocka)
  add_test(NAME assay_${name} COMMAND test_assay_${name})
endfunction()

# assay_python_test(<name>): test_<name>.py in the calling folder. ASSAY is the program's path.
function(assay_python_test name)
  add_test(NAME assay_${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(assay_${name} PROPERTIES ENVIRONMENT
    "ASSAY=$<TARGET_FILE:assay>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/assay")
endfunction()

foreach(folder stats judge measure counters plan report import git trace profile device load study fuzz)
  add_subdirectory(${folder})
endforeach()
