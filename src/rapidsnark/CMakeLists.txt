# rapidsnark's C interface. Each library carries its own hidden copy of libproofhouse, since the
# wrappers name one library and no more.

add_library(ph_rapidsnark OBJECT context.c prover.c reply.c schemes.c shape.c verifier.c)
add_dependencies(ph_rapidsnark generated)
target_link_libraries(ph_rapidsnark PRIVATE ph_headers Threads::Threads PkgConfig::jansson)

add_library(rapidsnark_shared SHARED $<TARGET_OBJECTS:ph_rapidsnark>)
target_link_libraries(rapidsnark_shared PRIVATE proofhouse_static)
target_link_options(rapidsnark_shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(rapidsnark_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      EXPORT_NAME rapidsnark)

# An archive can hide a symbol only within one object, so it gets just one.
add_custom_command(
  OUTPUT rapidsnark.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o merged.o $<TARGET_OBJECTS:ph_rapidsnark>
          $<TARGET_FILE:proofhouse_static>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=groth16_* merged.o rapidsnark.o
  DEPENDS ph_rapidsnark $<TARGET_OBJECTS:ph_rapidsnark> proofhouse_static
  BYPRODUCTS merged.o
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(rapidsnark_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/rapidsnark.o)
target_link_libraries(rapidsnark_static INTERFACE ${jansson_LDFLAGS} ${sodium_LDFLAGS} ${yajl_LDFLAGS}
                      -pthread -ldl)

foreach(library rapidsnark_shared rapidsnark_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME proofhouse-rapidsnark LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/rapidsnark>)
endforeach()

# rapidsnark's own file names appear only in folders that no compiler or loader searches unasked.
set(private_folder proofhouse/rapidsnark)
set(aliases ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${private_folder})
file(MAKE_DIRECTORY ${aliases})
file(CREATE_LINK ../../libproofhouse-rapidsnark.so.0 ${aliases}/librapidsnark.so SYMBOLIC)
file(CREATE_LINK ../../libproofhouse-rapidsnark.a ${aliases}/librapidsnark.a SYMBOLIC)

install(TARGETS rapidsnark_shared rapidsnark_static EXPORT proofhouse
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${private_folder})
install(DIRECTORY ${aliases}/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/${private_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/rapidsnark/
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${private_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(proofhouse-rapidsnark.pc.in proofhouse-rapidsnark.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/proofhouse-rapidsnark.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
