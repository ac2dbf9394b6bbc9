/* A table of samples. Its columns of numbers are either metrics or, side by side, the arms. */
#include "assay/import/column.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <stdlib.h>
#include <string.h>

#define NO_COLUMN SIZE_MAX
#define SUMMARIES "mean|average|avg|median|min|max|minimum|maximum|stddev|stdev|sd|total|sum|count"

typedef struct {
    as_source *source;
    as_grid grid;
    as_column *columns;
    size_t arm; /* The columns that have these roles. */
    size_t workload;
    size_t status;
    bool is_side_by_side;
    const char *metric; /* The one to judge. */
} table;

#define fail_at(t, row, ...)                                                                       \
    as_fail_at((t)->source->error, &(t)->source->text, (row)->line, __VA_ARGS__)

static size_t find_column(const table *t, as_column_kind kind, size_t from)
{
    for (size_t i = from; i < t->grid.width; i++) {
        if (t->columns[i].kind == kind)
            return i;
    }
    return NO_COLUMN;
}

static size_t count_columns(const table *t, as_column_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < t->grid.width; i++)
        count += t->columns[i].kind == kind;
    return count;
}

static const char *metric_of(const as_column *column)
{
    return column->metric ? column->metric : column->name;
}

/* The name for numbers whose heading is missing, or is that of an arm. */
static void name_by_unit(const table *t, as_column *column)
{
    const char *chosen = t->source->side->plan->metric;
    const bool is_size = column->unit.base && strcmp(column->unit.base, AS_BYTES) == 0;
    column->metric = chosen                  ? chosen
                     : column->is_throughput ? "throughput"
                     : is_size               ? AS_MEMORY
                                             : AS_WALL;
}

/* Keeps the two columns whose headings say "before" and "after", or the like, if there are any. */
static bool select_named_arms(table *t)
{
    size_t named[AS_ARM_COUNT + 1] = {0};
    for (const as_column *c = t->columns; c < t->columns + t->grid.width; c++)
        named[as_role_in_name(c->name)] += c->kind == AS_COLUMN_VALUES;
    if (named[AS_BASELINE] != 1 || named[AS_CANDIDATE] != 1)
        return false;
    for (as_column *c = t->columns; c < t->columns + t->grid.width; c++) {
        if (c->kind == AS_COLUMN_VALUES && as_role_in_name(c->name) == AS_ARM_COUNT)
            c->kind = AS_COLUMN_UNUSED;
    }
    return true;
}

static ph_status find_arms(table *t)
{
    t->is_side_by_side = select_named_arms(t);
    if (!t->is_side_by_side && t->arm == NO_COLUMN) {
        bool has_metric = false;
        for (size_t i = 0; i < t->grid.width; i++)
            has_metric = has_metric || t->columns[i].metric;
        t->is_side_by_side =
            t->grid.header.width > 0 && count_columns(t, AS_COLUMN_VALUES) == 2 && !has_metric;
        if (!t->is_side_by_side && count_columns(t, AS_COLUMN_TEXT) == 1)
            t->arm = find_column(t, AS_COLUMN_TEXT, 0);
    }
    if (!t->is_side_by_side && t->arm == NO_COLUMN)
        return fail_at(t, t->grid.rows,
                       "nothing tells the arms apart. Head two columns baseline and candidate, add "
                       "a column headed arm, or give two files with -- between them.");
    return PH_OK;
}

static ph_status name_metrics(table *t)
{
    const size_t count = count_columns(t, AS_COLUMN_VALUES);
    const char *chosen = t->source->side->plan->metric;
    for (as_column *c = t->columns; c < t->columns + t->grid.width; c++) {
        if (c->kind != AS_COLUMN_VALUES)
            continue;
        const bool is_title = t->grid.width == 1 && strchr(c->name, ' ');
        const bool is_nameless = is_title ||
                                 as_is_one_of(c->name, "|value|values|result|results|A|B") ||
                                 as_role_in_name(c->name) != AS_ARM_COUNT;
        if (chosen && strcmp(chosen, c->name) == 0)
            c->metric = chosen;
        else if (t->is_side_by_side || (count == 1 && !c->metric && is_nameless) ||
                 (!*c->name && c->unit.base && t->grid.header.width > 0))
            name_by_unit(t, c);
        else if (!*c->name)
            return fail_at(t, t->grid.rows,
                           "there are several columns. Add a header to name them.");
        if (count == 1 || t->is_side_by_side || strcmp(metric_of(c), AS_WALL) == 0)
            t->metric = metric_of(c);
        for (const as_column *other = t->columns; other < c && !t->is_side_by_side; other++) {
            if (other->kind == c->kind && strcmp(metric_of(other), metric_of(c)) == 0)
                return fail_at(t, &t->grid.header, "two columns hold %s", metric_of(c));
        }
    }
    if (!t->metric && !chosen && count > 0)
        return fail_at(t, &t->grid.header, "no column is headed time. Choose one with --metric.");
    return PH_OK;
}

/* Bare numbers are in the units that the judge expects of a metric that it knows. */
static const char *unit_of(const as_column *column, as_batch *batch)
{
    if (column->unit.base)
        return column->unit.base;
    const char *metric = metric_of(column);
    const bool is_size = strcmp(metric, AS_MEMORY) == 0;
    if (!is_size && !as_is_one_of(metric, "wall|cpu|user|system"))
        return "";
    if (as_case_find_metric(batch->data, metric) == AS_NO_METRIC)
        as_case_note_deviation(batch->data, "%s has no unit, and was read as %s.", metric,
                               is_size ? "bytes" : "seconds");
    return is_size ? AS_BYTES : AS_SECONDS;
}

static void note_gap(as_batch *batch, const char *metric)
{
    as_case_note_deviation(batch->data, "some rows have no value for %s.", metric);
}

/* Says what was passed over that might have mattered. */
static void note_unread(const table *t, as_batch *batch)
{
    const char *heading = as_grid_cell(&t->grid, &t->grid.header, 0);
    if (t->grid.width == 1 && strpbrk(heading, AS_DIGITS))
        as_case_note_deviation(batch->data, "\"%s\" was read as a heading.", heading);
    for (size_t i = 0; (i = find_column(t, AS_COLUMN_TEXT, i)) != NO_COLUMN; i++) {
        if (i != t->arm)
            as_case_note_deviation(batch->data, "the column \"%s\" is ignored.",
                                   t->columns[i].name);
    }
}

static ph_status read_value(const table *t, as_batch *batch, const as_row *row, size_t index)
{
    const as_column *column = &t->columns[index];
    const char *cell = as_grid_cell(&t->grid, row, index);
    double value;
    as_unit unit;
    if (as_is_missing(cell)) {
        note_gap(batch, metric_of(column));
        return PH_OK;
    }
    if (!as_scan_quantity(&value, &unit, cell, t->grid.mark))
        return fail_at(t, row, "\"%s\" is not a number%s", cell,
                       as_is_quantity(cell) ? " with the decimal mark of the others" : "");
    if (unit.base ? strcmp(unit.base, column->unit.base) != 0 : column->needs_units)
        return fail_at(t, row, "\"%s\" needs a unit like those of the rest of its column", cell);
    const char *base = unit_of(column, batch);
    if (value < 0 && *base)
        return fail_at(t, row, "\"%s\" is negative, which no time or size is", cell);
    as_metric *metric = as_batch_set(batch, metric_of(column), base,
                                     value * (unit.base ? unit.scale : column->unit.scale));
    if (metric && column->is_throughput)
        metric->sense = AS_HIGHER_IS_BETTER;
    return PH_OK;
}

static as_batch *begin_sample(const table *t, const as_row *row, const char *label)
{
    const char *status = as_grid_cell(&t->grid, row, t->status);
    const bool is_success = as_is_one_of(status, "|0|ok|pass|passed|success|completed|done");
    const double code = strtod(status, NULL);
    as_batch *batch =
        as_side_find_or_add(t->source->side, as_grid_cell(&t->grid, row, t->workload), label);
    as_keep_first(&batch->metric, t->metric);
    if (as_batch_samples(batch)->count == 0)
        note_unread(t, batch);
    as_batch_begin(batch, as_run_from_status(is_success ? 0 : code != 0 ? code : 1));
    return batch;
}

static ph_status read_row(const table *t, const as_row *row)
{
    const char *label = as_grid_cell(&t->grid, row, t->arm);
    const bool lacks_arm = !t->is_side_by_side && t->arm != NO_COLUMN && !*label;
    /* A case or an arm may well be called "sum". */
    const bool may_be_summary = t->grid.width > 1 && t->arm != 0 && (t->workload != 0 || lacks_arm);
    if (may_be_summary && as_is_one_of(as_grid_cell(&t->grid, row, 0), SUMMARIES))
        return PH_OK;
    if (lacks_arm)
        return fail_at(t, row, "this row names no arm");
    as_batch *batch = NULL;
    for (size_t i = 0; (i = find_column(t, AS_COLUMN_VALUES, i)) != NO_COLUMN; i++) {
        if (t->is_side_by_side && !*as_grid_cell(&t->grid, row, i))
            continue;
        if (t->is_side_by_side || !batch)
            batch = begin_sample(t, row, t->is_side_by_side ? t->columns[i].name : label);
        PH_TRY(read_value(t, batch, row, i));
    }
    return PH_OK;
}

static ph_status read_columns(table *t)
{
    t->arm = find_column(t, AS_COLUMN_ARM, 0);
    t->workload = find_column(t, AS_COLUMN_WORKLOAD, 0);
    t->status = find_column(t, AS_COLUMN_STATUS, 0);
    for (size_t i = 0; i < t->grid.header.width; i++) {
        if (strcasestr(as_grid_cell(&t->grid, &t->grid.header, i), "stddev"))
            return fail_at(t, &t->grid.header,
                           "these are summaries, and a verdict needs each run. From hyperfine, "
                           "import what --export-json writes.");
    }
    if (t->source->side->has_both_arms)
        PH_TRY(find_arms(t));
    PH_TRY(name_metrics(t));
    for (size_t i = 0; i < t->grid.row_count; i++)
        PH_TRY(read_row(t, &t->grid.rows[i]));
    return PH_OK;
}

/* Turns a lone row of numbers into a column. Two could be one number that was split. */
static void stand_up_list(as_grid *grid)
{
    if (grid->row_count != 1 || grid->header.width > 0 || grid->width < 3)
        return;
    const as_row row = grid->rows[0];
    grid->rows = as_resize(grid->rows, row.width, sizeof row);
    for (size_t i = 0; i < row.width; i++)
        grid->rows[i] = (as_row){row.line, row.first_cell + i, 1};
    grid->row_count = row.width;
    grid->width = 1;
}

ph_status as_read_table(as_source *source)
{
    table t = {.source = source};
    PH_TRY(as_grid_read(&t.grid, &source->text, source->error));
    ph_status status = PH_OK;
    if (t.grid.row_count > 0) {
        stand_up_list(&t.grid);
        t.columns = as_allocate(t.grid.width, sizeof *t.columns);
        for (size_t i = 0; i < t.grid.width; i++)
            t.columns[i] = as_describe_column(&t.grid, i);
        status = read_columns(&t);
        for (size_t i = 0; i < t.grid.width; i++)
            free(t.columns[i].name);
    }
    free(t.columns);
    as_grid_free(&t.grid);
    return status;
}
