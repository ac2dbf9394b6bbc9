# A cross build would run Python under its emulator.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_test(NAME lint_layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
set_tests_properties(lint_layers PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})
