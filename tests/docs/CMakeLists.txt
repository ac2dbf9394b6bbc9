add_test(NAME docs_links COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_links.py)
