/* How a table is laid out: where its arms, its cases and its metrics are. */
#ifndef AS_IMPORT_LAYOUT_H
#define AS_IMPORT_LAYOUT_H

#include "assay/import/column.h"
#include "assay/import/readers.h"

#define AS_NO_COLUMN SIZE_MAX

typedef struct {
    as_source *source;
    as_grid grid;
    as_column *columns; /* One for each of the grid's. */
    size_t arm;         /* The column that names each row's arm, or AS_NO_COLUMN. */
    /* If the arms stand side by side, this has for each column the name of its arm, or null where
     * all arms share it. Otherwise it is null itself. */
    const char **arm_names;
    const char *metric; /* The one to judge. */
    bool numbers_cases; /* Each row is a case, and nothing but its place names it. */
} as_table;

#define as_fail_at_row(t, row, ...)                                                                \
    as_fail_at((t)->source->error, &(t)->source->text, (row)->line, __VA_ARGS__)

/* Finds the arms, calls as_find_cases, and gives each column of values its metric. */
ph_status as_find_layout(as_table *t);

/* Settles whether rows repeat one measurement. Each column that tells cases apart becomes a
 * WORKLOAD column. Fails, and asks for --rows, if a column varies whose meaning is unknown. */
ph_status as_find_cases(as_table *t);

/* The name of the case that a row belongs to, to free(). It may be empty. */
char *as_case_of_row(const as_table *t, const as_row *row);

/* Whether the row, such as one headed "mean", sums up the others. */
bool as_is_summary_row(const as_table *t, const as_row *row);

static inline const char *as_metric_of(const as_column *column)
{
    return column->metric ? column->metric : column->name;
}

#endif
