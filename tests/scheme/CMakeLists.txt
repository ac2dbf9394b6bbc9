# The service, with the toy scheme as its only one. No file in src/ knows of that scheme.
add_executable(toy-service toy.c ${PROJECT_SOURCE_DIR}/src/cli/service/main.c)
target_link_libraries(toy-service PRIVATE ph_service)

add_test(NAME scheme_toy COMMAND Python3::Interpreter -B -m unittest --verbose test_toy test_deadlines
                 test_sharing
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment TOY_SERVICE=$<TARGET_FILE:toy-service> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/farm
                PROOFHOUSE_LACKS_FARM=$<NOT:$<BOOL:${PROOFHOUSE_FARM}>>)
set_tests_properties(scheme_toy PROPERTIES LABELS service TIMEOUT 600 ENVIRONMENT "${environment}")
