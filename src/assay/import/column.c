#include "assay/import/column.h"

#include "assay/import/batch.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

static const char *const METRICS[][2] = {
    {AS_WALL, "wall|wall time|wall clock|time|times|elapsed|elapsed time|real|duration|runtime"},
    {AS_CPU, "cpu|cpu time"},
    {"user", "user|user time"},
    {"system", "system|sys|system time"},
    {AS_MEMORY, "memory|mem|rss|max rss|maxrss|peak rss|peak memory"},
};

static const char *const KINDS[] = {
    [AS_COLUMN_UNUSED] = ("#|run|run id|index|i|id|no|no.|nr|iteration|iter|sample|trial|rep|"
                          "repetition|pair|round|seed|date|timestamp"),
    [AS_COLUMN_TEXT] = "note|notes|comment|comments",
    [AS_COLUMN_ARM] = "arm|variant|version|command|label|group|branch|build|revision|commit",
    [AS_COLUMN_WORKLOAD] = "case|workload|benchmark|test|scenario|input",
    [AS_COLUMN_STATUS] = "exit|exit code|exit status|status",
};

bool as_is_missing(const char *cell)
{
    return as_is_one_of(cell, "|-|NA|N/A|#N/A|NaN|null|none");
}

/* "time (ms)", "time_ms", "time in ms", "time/ms" and "ms" end in a unit. "plan B" does not. */
static as_unit cut_unit(char *name)
{
    size_t end = strlen(name);
    end -= end > 0 && strchr(")]", name[end - 1]);
    size_t start = end;
    while (start > 0 && !strchr("([_ /", name[start - 1]))
        start--;
    char *word = as_must(strndup(name + start, end - start));
    const as_unit unit = as_find_unit(!name[end] && as_is_one_of(word, "B|h") ? "" : word);
    free(word);
    if (!unit.base)
        return unit;
    while (start > 0 && strchr("([_ /,", name[start - 1]))
        start--;
    name[start >= 3 && as_after(name + start - 3, " in") ? start - 3 : start] = '\0';
    return unit;
}

static void read_heading(as_column *column)
{
    char *words = as_copy(column->name);
    for (char *joint = words; (joint = strpbrk(joint, "_-"));)
        *joint = ' ';
    for (size_t i = 0; i < PH_LENGTH(METRICS); i++) {
        if (as_is_one_of(words, METRICS[i][1]))
            column->metric = METRICS[i][0];
    }
    for (size_t kind = 0; kind < PH_LENGTH(KINDS) && !column->unit.base; kind++) {
        if (as_is_one_of(words, KINDS[kind]))
            column->kind = (as_column_kind)kind;
    }
    free(words);
}

static void read_cells(as_column *column, const as_grid *grid, size_t index)
{
    bool has_number = false;
    bool has_text = false;
    for (size_t i = 0; i < grid->row_count && !(has_number && column->unit.base); i++) {
        const char *cell = as_grid_cell(grid, &grid->rows[i], index);
        double value;
        as_unit unit;
        if (!as_scan_quantity(&value, &unit, cell, grid->mark)) {
            has_text = has_text || !as_is_missing(cell);
            continue;
        }
        has_number = true;
        column->needs_units = unit.base && !column->unit.base;
        if (column->needs_units)
            column->unit = unit;
    }
    if (!has_number && !(has_text && (column->metric || grid->width == 1)))
        column->kind = has_text ? AS_COLUMN_TEXT : AS_COLUMN_UNUSED;
}

as_column as_describe_column(const as_grid *grid, size_t index)
{
    const char *heading = as_grid_cell(grid, &grid->header, index);
    as_column column = {.kind = AS_COLUMN_VALUES,
                        .name = as_copy(heading),
                        .is_throughput = as_is_throughput(heading) && !strcasestr(heading, "time")};
    column.unit = column.is_throughput ? (as_unit){NULL, 1} : cut_unit(column.name);
    if (!column.unit.base)
        column.unit = as_find_unit(as_grid_cell(grid, &grid->units, index));
    read_heading(&column);
    if (!*heading && grid->header.width > 1)
        column.kind = AS_COLUMN_UNUSED; /* The index of a data frame. */
    if (grid->width == 1)
        column.kind = AS_COLUMN_VALUES;
    if (column.kind == AS_COLUMN_VALUES)
        read_cells(&column, grid, index);
    return column;
}
