# A program of its own, so that a small proof need not load the service's libraries.

# The bytes of the OpenAPI file, as a C initialiser.
set(openapi ${PROJECT_SOURCE_DIR}/docs/proofhouse/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${openapi})
file(READ ${openapi} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT openapi.inc CONTENT "${bytes}\n")

file(GLOB sources CONFIGURE_DEPENDS *.c ../overwrite.c ../version.c ../../jobs/*.c ../../net/*.c
     ../../http/*.c ../../grpc/*.c)
list(FILTER sources EXCLUDE REGEX "/service/main\\.c$")
add_library(ph_service STATIC ${sources})
target_link_libraries(ph_service PUBLIC ph_tools PkgConfig::microhttpd PkgConfig::sqlite
                      PkgConfig::curl PkgConfig::nghttp2 PkgConfig::gnutls ${PH_NANOPB_LIBRARY} m)
if(PROOFHOUSE_FARM)
  file(GLOB farm CONFIGURE_DEPENDS ../../farm/*.c)
  target_sources(ph_service PRIVATE ${farm})
  target_link_libraries(ph_service PUBLIC PkgConfig::nats)
endif()
target_include_directories(ph_service SYSTEM PUBLIC ${PH_NANOPB_HEADERS})
target_include_directories(ph_service PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(proofhouse-service main.c)
target_link_libraries(proofhouse-service PRIVATE ph_service)
