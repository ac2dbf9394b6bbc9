# A program of its own, so that a small proof need not load these libraries.
pkg_check_modules(service REQUIRED IMPORTED_TARGET GLOBAL
                  libmicrohttpd>=0.9.71 sqlite3>=3.24 libcurl>=7.66 libnats>=3.4
                  libnghttp2>=1.20 gnutls>=3.6.3)
# nanopb has no pkg-config file.
find_path(PH_NANOPB_HEADERS pb_decode.h PATH_SUFFIXES nanopb REQUIRED)
find_library(PH_NANOPB_LIBRARY protobuf-nanopb REQUIRED)

# The bytes of the OpenAPI file, as a C initialiser.
set(openapi ${PROJECT_SOURCE_DIR}/docs/proofhouse/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${openapi})
file(READ ${openapi} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT openapi.inc CONTENT "${bytes}\n")

file(GLOB sources CONFIGURE_DEPENDS *.c ../overwrite.c ../../jobs/*.c ../../net/*.c
     ../../http/*.c ../../grpc/*.c ../../farm/*.c)
list(FILTER sources EXCLUDE REGEX "/service/main\\.c$")
add_library(ph_service STATIC ${sources})
target_link_libraries(ph_service PUBLIC ph_tools PkgConfig::service ${PH_NANOPB_LIBRARY} m)
target_include_directories(ph_service SYSTEM PUBLIC ${PH_NANOPB_HEADERS})
target_include_directories(ph_service PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(proofhouse-service main.c)
target_link_libraries(proofhouse-service PRIVATE ph_service)
