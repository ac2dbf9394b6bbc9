# Cross-compiles for aarch64, and runs tests under qemu-user. `make test-emulated` unpacks the
# libraries into the build folder first.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

set(libraries ${CMAKE_BINARY_DIR}/libraries)
# CMake reads this file again for its trial builds, in another folder but the same environment.
get_property(is_trial GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT is_trial)
  set(ENV{PKG_CONFIG_SYSROOT_DIR} ${libraries})
  set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/usr/lib/aarch64-linux-gnu/pkgconfig)
endif()
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${libraries}/usr/include
    ${libraries}/usr/include/aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu
    -E GCONV_PATH=${libraries}/usr/lib/aarch64-linux-gnu/gconv)
