/* Turns the bytes of a file into UTF-8 text. The file may be UTF-8 or UTF-16 of either byte order,
 * with or without a byte-order mark. UTF-8 is passed on unchecked, for the parser to validate. */
#ifndef PH_BASE_UNICODE_H
#define PH_BASE_UNICODE_H

#include "base/input.h"

/* A file's text, in UTF-8 and without the byte-order mark. All zero when closed. */
typedef struct {
    uint64_t size;
    const ph_input *input;
    uint64_t start;      /* Where the text starts in `input`, if that is UTF-8. */
    ph_buffer converted; /* The whole text, if `input` is UTF-16. */
} ph_text_input;

/* Borrows `input`. UTF-8 stays in the file, so it can be read in pieces with constant memory.
 * UTF-16 is converted at once, which takes up to 2.5 times its size, and fails if it is invalid. */
ph_status ph_text_open(ph_text_input *text, const ph_input *input, ph_error *error);

/* Reads exactly `size` bytes of the text, which must have that many after `offset`. */
ph_status ph_text_read(const ph_text_input *text, void *out, uint64_t offset, size_t size,
                       ph_error *error);

void ph_text_close(ph_text_input *text);

/* Reads all of the text into a new buffer. A zero byte follows it, which `size` does not count. */
ph_status ph_read_whole_text(ph_buffer *out, size_t *size, const ph_input *input, ph_error *error);

/* Replaces the first `*size` bytes of `text`, which are in the iconv encoding `encoding`, by their
 * UTF-8 and a zero byte. On failure the text is unchanged, and the message calls it `name`. */
ph_status ph_convert_to_utf8(ph_buffer *text, size_t *size, const char *encoding, const char *name,
                             ph_error *error);

/* The length of the byte-order mark that these bytes start with, or 0. */
size_t ph_byte_order_mark_size(const uint8_t *bytes, size_t size);

/* Whether text that starts with these bytes is read as UTF-16. Two bytes are enough to tell. */
bool ph_is_utf16(const uint8_t *bytes, size_t size);

#endif
