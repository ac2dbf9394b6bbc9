#include "base/entropy.h"

#include <sodium.h>

ph_status ph_random_bytes(void *bytes, size_t size, ph_error *error)
{
    if (sodium_init() < 0)
        return ph_fail(error, PH_IO_ERROR, "the system's random generator is not available");
    randombytes_buf(bytes, size);
    return PH_OK;
}
