# Installation, and the .deb. Installed files find each other by relative paths, so any prefix works.

include(CMakePackageConfigHelpers)

install(TARGETS proofhouse)
if(PROOFHOUSE_SERVICE)
  install(TARGETS proofhouse-service)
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
install(DIRECTORY examples TYPE DOC FILES_MATCHING PATTERN "factors.*" PATTERN embed.c
        PATTERN sector.c PATTERN call-contract.mjs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/proofhouse)
install(EXPORT proofhouse NAMESPACE proofhouse:: FILE proofhouse-targets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(proofhouse-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/proofhouse-config.cmake ${PROJECT_BINARY_DIR}/proofhouse-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/proofhouse.pc.in proofhouse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/proofhouse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Proofhouse maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The proofhouse and assay commands, and libproofhouse, with its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4) # assay loads it at run time.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libjansson-dev, libsodium-dev, libyajl-dev, linux-perf")
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
include(CPack)
