/* JSON documents as people save them. */
#ifndef PH_BASE_JSON_H
#define PH_BASE_JSON_H

#include "base/input.h"
#include "base/status.h"

#include <jansson.h>

#define PH_LARGEST_JSON ((uint64_t)256 << 20)

typedef struct {
    const uint8_t *bytes;
    size_t size;
} ph_text;

/* Refuses a file that is empty or larger than PH_LARGEST_JSON. */
ph_status ph_check_json_size(const ph_input *input, ph_error *error);

/* What to tell the user about a fault in a document, after its position. */
const char *ph_json_fault_text(enum json_error_code code);

/* Checks a document's size and reads its text, as ph_read_whole_text does, into a new buffer that
 * `text` points into. */
ph_status ph_read_json_text(ph_text *text, ph_buffer *buffer, const ph_input *input,
                            ph_error *error);

/* Parses UTF-8 or UTF-16, with or without a byte-order mark. Repeated keys are refused. Messages
 * give positions and never quote the document, which may be a secret passed by mistake. The tree
 * can take 80 times the size of the text, so the prover uses this only for short texts. */
ph_status ph_json_read(json_t **out, const ph_input *input, ph_error *error);

/* Indented text with a final newline, to be freed with free(). Consumes `document`; a null one
 * counts as a failed allocation. */
ph_status ph_json_print(char **out, json_t *document, ph_error *error);

/* A JSON string of any text, such as a path or a message. If the text is not valid UTF-8, each byte
 * outside ASCII becomes '?'. Returns null if `text` is null or memory runs out. */
json_t *ph_json_text(const char *text);

/* Appends `item` and returns the array. If either is null, frees the other and returns null. */
json_t *ph_json_append(json_t *array, json_t *item);

#endif
