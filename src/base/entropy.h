/* Random bytes from the system's generator. */
#ifndef PH_BASE_ENTROPY_H
#define PH_BASE_ENTROPY_H

#include "base/status.h"

#include <stddef.h>

ph_status ph_random_bytes(void *bytes, size_t size, ph_error *error);

#endif
