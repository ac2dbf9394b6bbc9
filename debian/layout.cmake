# Runs before CPack packs the installed files, and applies Debian's policy to them.

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
set(docs ${share}/doc/proofhouse)

file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${docs} NO_SOURCE_PERMISSIONS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${share}/lintian/overrides/proofhouse
               COPYONLY NO_SOURCE_PERMISSIONS)
file(REMOVE ${docs}/LICENSE)
file(READ ${docs}/README.md text)
string(REPLACE "](LICENSE)" "](copyright)" text "${text}")
file(WRITE ${docs}/README.md "${text}")

execute_process(COMMAND date --utc --rfc-email OUTPUT_VARIABLE date COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${docs}/changelog "proofhouse (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from the source, whose git history lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}")

file(GLOB manuals ${share}/man/*/*)
execute_process(COMMAND gzip --best --no-name ${docs}/changelog ${manuals} COMMAND_ERROR_IS_FATAL ANY)

# Debian's zsh looks in site-functions only under /usr/local.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
