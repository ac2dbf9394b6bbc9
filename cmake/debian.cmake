# The .deb, which CPack makes from what is installed.

set(CPACK_GENERATOR DEB)
# The project has no mail address, and Debian's format needs one. A packager may set their own.
set(CPACK_PACKAGE_CONTACT "The Proofhouse maintainers <maintainers@proofhouse.invalid>"
    CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fast Groth16 prover for circom circuits and Filecoin")
set(CPACK_PACKAGE_DESCRIPTION
    "proofhouse makes and verifies Groth16 proofs, as a command, a C library or a
service. assay compares a baseline with a candidate, and decides whether a
change made a program better.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(PROOFHOUSE_ASSAY AND NOT PROOFHOUSE_SERVICE)
  # assay loads it at run time. The service links it, so dpkg-shlibdeps then finds it.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4)
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libjansson-dev, libsodium-dev, libyajl-dev, linux-perf")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
configure_file(debian/shlibs.in debian/shlibs)
configure_file(debian/reload-systemd debian/postinst COPYONLY)
configure_file(debian/reload-systemd debian/postrm COPYONLY)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/debian/triggers
    ${PROJECT_BINARY_DIR}/debian/shlibs ${PROJECT_BINARY_DIR}/debian/postinst
    ${PROJECT_BINARY_DIR}/debian/postrm)
configure_file(debian/reload-systemd debian/postinst COPYONLY)
configure_file(debian/reload-systemd debian/postrm COPYONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/debian/layout.cmake)
include(CPack)
