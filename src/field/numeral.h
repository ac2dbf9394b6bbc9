/* Large integers as text. */
#ifndef PH_FIELD_NUMERAL_H
#define PH_FIELD_NUMERAL_H

#include "field/scalar.h"

typedef enum {
    PH_NUMERAL_OK,
    PH_NUMERAL_MALFORMED,
    PH_NUMERAL_OUT_OF_RANGE, /* Negative, or too large for the words. */
} ph_numeral_result;

/* Reads decimal digits, or hexadecimal ones after 0x, with optional blanks around them. */
ph_numeral_result ph_numeral_parse(uint64_t *words, size_t count, const char *text);

/* Reads an integer of any size modulo r, and returns whether the text is one. It is as above, but
 * may have a sign, and may also be binary after 0b or octal after 0o, as in JavaScript. */
bool ph_numeral_reduce(ph_scalar *value, const ph_scalar_field *field, const char *text,
                       size_t size);

typedef struct {
    char text[128];
} ph_numeral;

/* The decimal digits of up to PH_MOST_WORDS words. */
ph_numeral ph_numeral_print(const uint64_t *words, size_t count);

#endif
