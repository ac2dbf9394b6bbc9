ph_add_test(grpc_access access.c LIBRARIES ph_service)

# The service, with stand-ins for Filecoin's schemes.
add_executable(stand-in-service stand_ins.c ${PROJECT_SOURCE_DIR}/src/cli/service/main.c)
target_link_libraries(stand-in-service PRIVATE ph_service)

add_executable(print-cuzk-config print_cuzk_config.c)
target_link_libraries(print-cuzk-config PRIVATE ph_service)

if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(root ${PROJECT_SOURCE_DIR})
set(environment PROOFHOUSE_BIN=$<TARGET_FILE_DIR:proofhouse>
                PROOFHOUSE_LACKS_FARM=$<NOT:$<BOOL:${PROOFHOUSE_FARM}>>
                PYTHONPATH=${root}/tests/farm:${root}/peers:${root}/tests/cli)
foreach(topic calls config listening)
  add_test(NAME grpc_${topic} COMMAND Python3::Interpreter -B -m unittest --verbose test_${topic}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# The system's h2 is invisible to any other Python, so each interpreter is tried in turn.
add_test(NAME grpc_wire COMMAND sh -c [[
  for python in "$1" /usr/bin/python3; do
    "$python" -c 'import h2' 2>/dev/null && exec "$python" -B -m unittest --verbose test_wire
  done
  echo 'skipped: no Python here has h2 (Debian: python3-h2)'
  exit 77]] sh $<TARGET_FILE:Python3::Interpreter>
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(grpc_calls grpc_config grpc_listening grpc_wire PROPERTIES
                     LABELS service TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
