#include "gpu/driver.h"

#include <dlfcn.h>

#define DEFINE_ABSENT(driver, need)                                                                \
    static ph_status list_no_##driver(ph_device_info found[PH_MOST_DEVICES], unsigned *count,      \
                                      ph_error *error)                                             \
    {                                                                                              \
        (void)found;                                                                               \
        *count = 0;                                                                                \
        return ph_fail(error, PH_DEVICE_ERROR,                                                     \
                       "proofhouse was built without it, which needs " need);                      \
    }                                                                                              \
    const ph_driver ph_##driver##_driver = {.name = #driver, .list = list_no_##driver}

#ifndef PH_HAS_CUDA
DEFINE_ABSENT(cuda, "nvcc");
#endif
#ifndef PH_HAS_OPENCL
DEFINE_ABSENT(opencl, "the OpenCL headers");
#endif

const ph_driver *const PH_DRIVERS[PH_DRIVER_COUNT] = {&ph_cuda_driver, &ph_opencl_driver};

ph_status ph_load_library(void **out, const char *file, const ph_symbol *symbols, size_t count,
                          ph_error *error)
{
    *out = NULL;
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return ph_fail(error, PH_DEVICE_ERROR, "no driver is installed (%s)", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function) {
            dlclose(library);
            return ph_fail(error, PH_DEVICE_ERROR, "the driver is too old: %s lacks %s", file,
                           symbols[i].name);
        }
        memcpy(symbols[i].slot, &function, sizeof function);
    }
    *out = library;
    return PH_OK;
}
