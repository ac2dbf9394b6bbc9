# It shares only src/base with the prover, whose copy is the one that the linter sees.
file(GLOB base CONFIGURE_DEPENDS ../base/*.c)
add_library(assay_base OBJECT ${base})
target_include_directories(assay_base PRIVATE ..)
target_link_libraries(assay_base PRIVATE PkgConfig::jansson)
set_target_properties(assay_base PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(assay_internals STATIC ${sources} $<TARGET_OBJECTS:assay_base>)
target_include_directories(assay_internals PUBLIC ..)
target_include_directories(assay_internals SYSTEM PUBLIC ${curl_INCLUDE_DIRS})
target_compile_definitions(assay_internals PUBLIC PH_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_internals PUBLIC Threads::Threads PkgConfig::jansson PkgConfig::sodium
                      PkgConfig::yaml PkgConfig::pcre PkgConfig::yajl ${PH_CSV_LIBRARY} m
                      ${CMAKE_DL_LIBS})

add_executable(assay cli/main.c)
target_link_libraries(assay PRIVATE assay_internals)

install(TARGETS assay)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/assay TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/man/assay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/completions/proofhouse.bash RENAME assay
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
