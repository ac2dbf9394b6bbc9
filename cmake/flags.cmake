# Compiler settings for every target. Debug builds are optimised too, and differ in their
# assertions, which include the lanes' bound checks.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_FLAGS_DEBUG "-O1 -g")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
# Templates view the same words as several types, hence no strict aliasing.
set(c_flags -std=c17 -fno-strict-aliasing -fno-semantic-interposition
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes
    -Wformat=2 -Wundef)
if(PROOFHOUSE_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(PROOFHOUSE_SANITIZE)
  list(APPEND c_flags -fsanitize=${PROOFHOUSE_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer -DPH_SANITIZED)
  add_link_options(-fsanitize=${PROOFHOUSE_SANITIZE})
endif()
if(PROOFHOUSE_FUZZ)
  add_link_options(-fsanitize=fuzzer-no-link) # tests/fuzz instruments the parsers.
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
