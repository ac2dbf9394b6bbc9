/* Splits a line of CSV, by libcsv. */
#ifndef AS_IMPORT_CELLS_H
#define AS_IMPORT_CELLS_H

#include <jansson.h>

/* Appends the line's cells, unquoted and trimmed, to a list of texts. A run of spaces is one
 * separator, and a separator of zero gives one cell. */
void as_split_cells(json_t *cells, const char *line, char separator);

#endif
