#ifndef PH_FILECOIN_COMMON_BASE64_H
#define PH_FILECOIN_COMMON_BASE64_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

/* Decodes standard, padded base64 in place, skipping line ends, and sets `size` to that of the
 * result. Memory access depends on the text. */
ph_status ph_base64_decode(uint8_t *text, size_t *size, ph_error *error);

#endif
