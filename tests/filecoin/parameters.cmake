# The ctest fixture `filecoin_parameters`: a folder with 2 KiB PoRep parameters, under Filecoin's
# file names. Making them takes about a minute and 1 GiB of disk, so it is done once for each run.
# Sanitizers and qemu are too slow for that, so those builds have no such fixture.
if(NOT PROOFHOUSE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  set(PH_FILECOIN_PARAMETERS ${PROJECT_BINARY_DIR}/filecoin-parameters)
  add_test(NAME filecoin_parameters_setup
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_LIST_DIR}/make_parameters.py
                   $<TARGET_FILE:proofhouse> ${PH_FILECOIN_PARAMETERS})
  add_test(NAME filecoin_parameters_cleanup COMMAND ${CMAKE_COMMAND} -E rm -rf ${PH_FILECOIN_PARAMETERS})
  set_tests_properties(filecoin_parameters_setup PROPERTIES FIXTURES_SETUP filecoin_parameters)
  set_tests_properties(filecoin_parameters_cleanup PROPERTIES FIXTURES_CLEANUP filecoin_parameters)
endif()

# ph_require_filecoin_parameters(<test>...): gives the tests the folder in PROOFHOUSE_PARAMETERS.
# They share it, and must not change it. In a build without the fixture the variable is not set.
# Call this after setting the tests' ENVIRONMENT property, because it appends to that.
function(ph_require_filecoin_parameters)
  if(PH_FILECOIN_PARAMETERS)
    set_property(TEST ${ARGN} APPEND PROPERTY FIXTURES_REQUIRED filecoin_parameters)
    set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT PROOFHOUSE_PARAMETERS=${PH_FILECOIN_PARAMETERS})
  endif()
endfunction()
