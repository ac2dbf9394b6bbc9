# Finds the libraries of the optional parts. A part whose libraries are missing or too old is left
# out, with a notice, and its PROOFHOUSE_ variable is then off for the rest of this configuration.

# The Makefile hides CMake's notices, and these are no warnings.
function(ph_say text)
  execute_process(COMMAND ${CMAKE_COMMAND} -E echo "${text}")
endfunction()

macro(ph_leave_out part name reason)
  if(${part})
    ph_say("Building without ${name}: ${reason}.")
    set(${part} OFF)
  endif()
endmacro()

# ph_need_module(<part> <its name> <prefix> <module> [<least version>]) makes PkgConfig::<prefix>.
macro(ph_need_module part name prefix module)
  if(${part})
    unset(${prefix}_FOUND CACHE) # The library may have been upgraded since the last time.
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL ${module})
    if(NOT ${prefix}_FOUND)
      ph_leave_out(${part} "${name}" "${module} was not found")
    elseif(${prefix}_VERSION VERSION_LESS "${ARGN}")
      ph_leave_out(${part} "${name}" "${module} is ${${prefix}_VERSION}, and it needs ${ARGN}")
    endif()
  endif()
endmacro()

# assay takes only libcurl's headers: src/assay/load/libcurl.h says why.
ph_need_module(PROOFHOUSE_ASSAY assay curl libcurl 7.55)
ph_need_module(PROOFHOUSE_ASSAY assay yaml yaml-0.1)
ph_need_module(PROOFHOUSE_ASSAY assay pcre libpcre2-8)

if(NOT PROOFHOUSE_PROVER)
  set(PROOFHOUSE_SERVICE OFF)
endif()
ph_need_module(PROOFHOUSE_SERVICE "the service" microhttpd libmicrohttpd 0.9.71)
ph_need_module(PROOFHOUSE_SERVICE "the service" sqlite sqlite3 3.24)
ph_need_module(PROOFHOUSE_SERVICE "the service" curl libcurl 7.66)
ph_need_module(PROOFHOUSE_SERVICE "the service" nghttp2 libnghttp2 1.20)
ph_need_module(PROOFHOUSE_SERVICE "the service" gnutls gnutls 3.6.3)

# libcsv and nanopb have no pkg-config files.
find_library(PH_CSV_LIBRARY csv)
if(NOT PH_CSV_LIBRARY)
  ph_leave_out(PROOFHOUSE_ASSAY assay "libcsv was not found")
endif()
find_path(PH_NANOPB_HEADERS pb_decode.h PATH_SUFFIXES nanopb)
find_library(PH_NANOPB_LIBRARY protobuf-nanopb)
if(NOT PH_NANOPB_HEADERS OR NOT PH_NANOPB_LIBRARY)
  ph_leave_out(PROOFHOUSE_SERVICE "the service" "nanopb was not found")
endif()

if(NOT PROOFHOUSE_SERVICE)
  set(PROOFHOUSE_FARM OFF)
endif()
ph_need_module(PROOFHOUSE_FARM "the farm" nats libnats 3.4)
