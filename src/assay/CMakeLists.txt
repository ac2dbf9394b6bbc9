pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(pcre REQUIRED IMPORTED_TARGET libpcre2-8)

# It shares only src/base with the prover.
file(GLOB sources CONFIGURE_DEPENDS ../base/*.c */*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(assay_internals STATIC ${sources})
target_include_directories(assay_internals PUBLIC ..)
target_compile_definitions(assay_internals PUBLIC PH_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_internals PUBLIC Threads::Threads PkgConfig::jansson PkgConfig::sodium
                      PkgConfig::yaml PkgConfig::pcre m)

add_executable(assay cli/main.c)
target_link_libraries(assay PRIVATE assay_internals)

install(TARGETS assay)
install(FILES ${PROJECT_SOURCE_DIR}/man/assay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
