/* Numbers in any locale, and their units. */
#ifndef AS_IMPORT_QUANTITY_H
#define AS_IMPORT_QUANTITY_H

#include <stdbool.h>

typedef struct {
    const char *base; /* AS_SECONDS or AS_BYTES, or null for any other unit. */
    double scale;
} as_unit;

as_unit as_find_unit(const char *name);

/* Reads the number at the start of the text, whose digits may be grouped. `mark` is the decimal
 * mark, '.' or ','. Returns what follows the number and any blanks, or null if there is none. */
char *as_scan_number(double *value, const char *text, char mark);

/* Reads a whole text: a number, perhaps with a unit of time or size. */
bool as_scan_quantity(double *value, as_unit *unit, const char *text, char mark);

/* Whether as_scan_quantity accepts the text with either mark. */
bool as_is_quantity(const char *text);

#endif
