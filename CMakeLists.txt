cmake_minimum_required(VERSION 3.18)
project(proofhouse VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A fast Groth16 prover for circom circuits")

option(PROOFHOUSE_TESTS "Build the tests and benchmarks, which need cmocka and GMP" OFF)
option(PROOFHOUSE_FUZZ "Build the libFuzzer targets, with clang" OFF)
option(PROOFHOUSE_WERROR "Treat warnings as errors" OFF)
set(PROOFHOUSE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/flags.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.11)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium>=1.0.16)

include(cmake/templates.cmake)
add_subdirectory(src)
add_subdirectory(examples)
include(cmake/install.cmake)

if(PROOFHOUSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
if(PROOFHOUSE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
