/* What a column of a table holds, going by its heading and its cells. */
#ifndef AS_IMPORT_COLUMN_H
#define AS_IMPORT_COLUMN_H

#include "assay/import/grid.h"
#include "assay/import/quantity.h"

typedef enum {
    AS_COLUMN_UNUSED, /* Run numbers, dates, or nothing. */
    AS_COLUMN_TEXT,
    AS_COLUMN_ARM,
    AS_COLUMN_WORKLOAD,
    AS_COLUMN_STATUS,
    AS_COLUMN_VALUES,
} as_column_kind;

typedef struct {
    as_column_kind kind;
    char *name;         /* The heading less its unit, to free(). */
    const char *metric; /* The judge's name for it, or null. */
    as_unit unit;       /* Of a bare number. */
    bool needs_units;   /* Only its cells give the unit, so a bare number would be a guess. */
    bool is_throughput;
} as_column;

as_column as_describe_column(const as_grid *grid, size_t index);

/* Whether a cell says that nothing was measured. */
bool as_is_missing(const char *cell);

#endif
