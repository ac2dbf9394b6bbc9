assay_c_test(stats test_stats.c)

add_executable(print_interval print_interval.c)
target_link_libraries(print_interval PRIVATE assay_internals)

# The system's SciPy is invisible to any other Python, so each interpreter is tried in turn.
add_test(NAME assay_scipy COMMAND sh -c [[
  for python in "$1" /usr/bin/python3; do
    "$python" -c 'import scipy' 2>/dev/null && exec "$python" -B test_scipy.py "$2"
  done
  echo 'skipped: no Python here has SciPy (Debian: python3-scipy)'
  exit 77]] sh $<TARGET_FILE:Python3::Interpreter> $<TARGET_FILE:print_interval>
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(assay_scipy PROPERTIES SKIP_RETURN_CODE 77)
