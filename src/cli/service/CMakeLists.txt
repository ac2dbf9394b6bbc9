# A program of its own, so that a small proof need not load these libraries.
pkg_check_modules(service REQUIRED IMPORTED_TARGET GLOBAL
                  libmicrohttpd>=0.9.71 sqlite3>=3.24 libcurl>=7.66 libnats>=3.4)

# The bytes of the OpenAPI file, as a C initialiser.
set(openapi ${PROJECT_SOURCE_DIR}/docs/proofhouse/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${openapi})
file(READ ${openapi} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT openapi.inc CONTENT "${bytes}\n")

file(GLOB sources CONFIGURE_DEPENDS *.c ../overwrite.c ../../jobs/*.c ../../net/*.c
     ../../http/*.c ../../farm/*.c)
list(FILTER sources EXCLUDE REGEX "/service/main\\.c$")
add_library(ph_service STATIC ${sources})
target_link_libraries(ph_service PUBLIC ph_tools PkgConfig::service m)
target_include_directories(ph_service PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(proofhouse-service main.c)
target_link_libraries(proofhouse-service PRIVATE ph_service)
