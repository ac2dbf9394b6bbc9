# A cross build would run Python under its emulator.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_test(NAME docs_links COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_links.py)
