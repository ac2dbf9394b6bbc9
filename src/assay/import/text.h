/* Text files as people save them: UTF-8, UTF-16 or Windows-1252, with any line ending. */
#ifndef AS_IMPORT_TEXT_H
#define AS_IMPORT_TEXT_H

#include "assay/support/hash.h"
#include "assay/support/pattern.h"
#include "base/input.h"

#define AS_DIGITS "0123456789"
#define AS_BLANKS " \t"

typedef struct {
    const char *name; /* Borrowed from the input. */
    as_digest digest; /* Of the bytes as they were saved. */
    char *whole;      /* In UTF-8, without a terminal's colour codes. */
    char **lines;     /* A second copy, which a reader may cut up. */
    size_t line_count;
} as_text;

ph_status as_text_read(as_text *text, const ph_input *input, ph_error *error);
/* Makes a text of UTF-8 that was not read from a file, and takes over `whole`. */
void as_text_make(as_text *text, const char *name, char *whole);
void as_text_free(as_text *text);

/* Names the file and the line, given by its index, in front of the message. */
#define as_fail_at(error, text, line, ...)                                                         \
    (ph_error_set((error), __VA_ARGS__),                                                           \
     ph_error_prefix((error), "%s, line %zu: ", (text)->name, (size_t)(line) + 1), PH_BAD_INPUT)

/* Removes blanks from both ends, in place. */
char *as_trim(char *text);

/* What follows the prefix, or null if the text does not start with it. */
char *as_after(const char *text, const char *prefix);

/* Whether the text is one of `choices`, which have | between them, in any letter case. */
bool as_is_one_of(const char *text, const char *choices);

/* Whether a pattern occurs in the text. `pattern` must be a string literal, because it is compiled
 * once and then found again by its address. */
bool as_has(const char *text, const char *pattern);

/* The same, but returns a copy of the first group or else of the whole match, or null. */
char *as_capture(const char *text, const char *pattern);

/* Adds a part to a text that is null or from malloc(), with the separator if neither is empty. */
void as_append_part(char **text, const char *separator, const char *part);

#endif
