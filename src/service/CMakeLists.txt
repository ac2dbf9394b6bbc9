# A program of its own, so that a small proof need not load these libraries.
pkg_check_modules(service REQUIRED IMPORTED_TARGET GLOBAL
                  libmicrohttpd>=0.9.71 sqlite3>=3.24 libcurl>=7.66 libnats>=3.4)

file(GLOB sources CONFIGURE_DEPENDS *.c ../farm/*.c)
list(FILTER sources EXCLUDE REGEX "/service/main\\.c$")
add_library(ph_service STATIC ${sources})
target_link_libraries(ph_service PUBLIC ph_engine PkgConfig::service)

add_executable(proofhouse-service EXCLUDE_FROM_ALL main.c)
target_link_libraries(proofhouse-service PRIVATE ph_service)
