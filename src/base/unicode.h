/* Text files as editors and shells save them: UTF-8 or UTF-16, with or without a byte-order mark.
 */
#ifndef PH_BASE_UNICODE_H
#define PH_BASE_UNICODE_H

#include "base/memory.h"

/* "UTF-16LE", "UTF-16BE" or null. Text that starts in ASCII shows which even without a mark. */
const char *ph_utf16_variant(const uint8_t *bytes, size_t size);

/* Converts the first `*size` bytes of `text`. What does not convert is left as it is, for the
 * parser to refuse. */
ph_status ph_convert_to_utf8(ph_buffer *text, size_t *size, const char *encoding, ph_error *error);

#endif
