/* JSON documents as people save them. */
#ifndef PH_BASE_JSON_H
#define PH_BASE_JSON_H

#include "base/input.h"
#include "base/status.h"

#include <jansson.h>

#define PH_LARGEST_JSON ((uint64_t)256 << 20)

/* "UTF-16LE", "UTF-16BE" or null. Text that starts in ASCII shows which even without a mark. */
const char *ph_utf16_variant(const uint8_t *bytes, size_t size);

/* Converts the first `*size` bytes of `text`. What does not convert is left as it is, for the
 * parser to refuse. */
ph_status ph_convert_to_utf8(ph_buffer *text, size_t *size, const char *encoding, ph_error *error);

/* Parses UTF-8 or UTF-16, with or without a byte-order mark. Repeated keys are refused. Messages
 * give positions and never quote the document, which may be a secret passed by mistake. */
ph_status ph_json_read(json_t **out, const ph_input *input, ph_error *error);

/* Indented text with a final newline, to be freed with free(). Consumes `document`; a null one
 * counts as a failed allocation. */
ph_status ph_json_print(char **out, json_t *document, ph_error *error);

/* Appends `item` and returns the array. If either is null, frees the other and returns null. */
json_t *ph_json_append(json_t *array, json_t *item);

#endif
