# Installation. Installed files find each other by relative paths, so any prefix works.

include(CMakePackageConfigHelpers)

install(TARGETS proofhouse)
if(PROOFHOUSE_SERVICE)
  install(TARGETS proofhouse-service)
  install(FILES man/proofhouse-service.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES systemd/proofhouse.service DESTINATION lib/systemd/system)
  install(FILES prometheus/alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/proofhouse)
  install(FILES peers/go/curio/proving.proto DESTINATION ${CMAKE_INSTALL_DOCDIR}/peers/go/curio)
endif()
install(TARGETS proofhouse_shared proofhouse_static EXPORT proofhouse
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/proofhouse TYPE INCLUDE)
install(FILES man/proofhouse.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES man/libproofhouse.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
install(FILES LICENSE README.md SECURITY.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)
foreach(language node python go rust)
  install(FILES bindings/${language}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/bindings/${language})
endforeach()
if(PROOFHOUSE_SERVICE)
  install(FILES Containerfile compose.yaml TYPE DOC)
endif()
install(CODE "set(docs \"${CMAKE_INSTALL_DOCDIR}\")")
install(SCRIPT cmake/unlink_source.cmake)
install(FILES completions/proofhouse.bash RENAME proofhouse
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/proofhouse)
install(EXPORT proofhouse NAMESPACE proofhouse:: FILE proofhouse-targets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(proofhouse-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/proofhouse-config.cmake ${PROJECT_BINARY_DIR}/proofhouse-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module proofhouse proofhouse-static)
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
