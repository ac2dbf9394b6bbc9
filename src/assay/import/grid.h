/* The cells of a CSV file or a list, with its separator, header and decimal mark worked out. */
#ifndef AS_IMPORT_GRID_H
#define AS_IMPORT_GRID_H

#include "assay/import/text.h"

typedef struct {
    size_t line;
    size_t first_cell;
    size_t width; /* Less any empty cells at the end. */
} as_row;

typedef struct {
    json_t *cells;     /* A list of texts. */
    bool *is_in_table; /* For each line, whether it is a header or a row of units or of data. */
    as_row *rows;      /* The data, without titles, comments or repeats of the header. */
    size_t row_count;
    as_row header; /* Its width is zero if there is none. */
    as_row units;  /* Likewise. */
    size_t width;
    char separator; /* Zero for a single column. */
    char mark;
} as_grid;

ph_status as_grid_read(as_grid *grid, const as_text *text, ph_error *error);
void as_grid_free(as_grid *grid);

static inline const char *as_grid_cell(const as_grid *grid, const as_row *row, size_t column)
{
    return column < row->width
               ? json_string_value(json_array_get(grid->cells, row->first_cell + column))
               : "";
}

#endif
