/* Reads the rows of a table of samples. */
#include "assay/import/layout.h"
#include "assay/import/unused.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1000 };

/* Words that suggest that bare numbers are not times. */
#define NOT_A_TIME                                                                                 \
    "(?i)\\b(?:higher|bigger|larger|more "                                                         \
    "is|scores?|accuracy|points|rate|speed|throughput|bandwidth|[rqtf]ps|per "                     \
    "(?:sec|min|hour)\\w*|handled|served|processed)\\b|\\w/s(?:ec)?\\b"

typedef struct {
    as_table table;
    size_t unit_column; /* The one that gives each row's unit, or AS_NO_COLUMN. */
    json_t *row_counts; /* For each arm, while rows are numbered as cases. */
    size_t *ends;       /* For each column, the number of rows up to its last cell. */
    bool assumes_time;  /* Bare numbers were taken for wall times, under no heading that says so. */
} reader;

/* Bare numbers are in the units that the judge expects of a metric that it knows. */
static const char *unit_of(reader *r, const as_column *column, as_batch *batch)
{
    if (column->unit.base)
        return column->unit.base;
    const char *metric = as_metric_of(column);
    const bool is_size = strcmp(metric, AS_MEMORY) == 0;
    if (!is_size && !as_is_one_of(metric, "wall|cpu|user|system"))
        return "";
    if (as_case_find_metric(batch->data, metric) == AS_NO_METRIC) {
        as_case_note_deviation(batch->data, "%s has no unit, and was read as %s.", metric,
                               is_size ? "bytes" : "seconds");
        r->assumes_time |= as_meaning_of(column->name, "", NULL).sense != AS_LOWER_IS_BETTER &&
                           !is_size && !r->table.source->side->plan->metric;
    }
    batch->has_bare_values |= metric == r->table.metric || strcmp(metric, AS_WALL) == 0;
    return is_size ? AS_BYTES : AS_SECONDS;
}

/* Gives a copy of a column the unit that its row names, if it is judged and has none. */
static ph_status apply_row_unit(const reader *r, as_column *column, const as_row *row)
{
    const as_table *t = &r->table;
    const char *metric = as_metric_of(column);
    const bool is_judged = metric == t->metric || as_plan_judges(t->source->side->plan, metric);
    if (r->unit_column == AS_NO_COLUMN || !is_judged || column->unit.base || column->other_unit)
        return PH_OK;
    const char *name = as_grid_cell(&t->grid, row, r->unit_column);
    column->unit = as_find_unit(name);
    if (column->unit.base &&
        (strcmp(metric, AS_WALL) != 0 || strcmp(column->unit.base, AS_SECONDS) == 0))
        return PH_OK;
    return as_fail_at_row(
        t, row, "\"%s\" is no unit that assay knows for %s. Put it in the heading, or give --unit.",
        name, metric);
}

static ph_status read_value(reader *r, as_batch *batch, const as_row *row, size_t index)
{
    const as_table *t = &r->table;
    as_column in_row = t->columns[index];
    const as_column *column = &in_row;
    const char *cell = as_grid_cell(&t->grid, row, index);
    double value;
    as_unit unit;
    if (as_is_missing(cell))
        return PH_OK;
    PH_TRY(apply_row_unit(r, &in_row, row));
    if (!as_scan_quantity(&value, &unit, cell, t->grid.mark))
        return as_fail_at_row(t, row, "\"%s\" is not a number%s", cell,
                              as_is_quantity(cell) ? " with the decimal mark of the others" : "");
    if (unit.base ? strcmp(unit.base, column->unit.base) != 0 : column->needs_units)
        return as_fail_at_row(t, row, "\"%s\" needs a unit like those of the rest of its column",
                              cell);
    const char *base = unit_of(r, column, batch);
    if (value < 0 && *base)
        return as_fail_at_row(t, row, "\"%s\" is negative, which no time or size is", cell);
    as_metric *metric = as_batch_set(batch, as_metric_of(column), base,
                                     value * (unit.base ? unit.scale : column->unit.scale));
    if (metric)
        metric->is_stated = true;
    if (metric && column->is_rate)
        metric->sense = AS_HIGHER_IS_BETTER;
    return PH_OK;
}

/* Whether a column describes this arm's runs, alone or with those of the others. */
static bool describes(const as_table *t, size_t index, const char *arm)
{
    return !t->arm_names || !t->arm_names[index] || strcmp(t->arm_names[index], arm) == 0;
}

static bool is_measured(const as_table *t, size_t index)
{
    return t->columns[index].kind == AS_COLUMN_VALUES && (!t->arm_names || t->arm_names[index]);
}

static bool tells_outcome(const as_column *column)
{
    return column->kind == AS_COLUMN_STATUS || column->kind == AS_COLUMN_SUCCESS ||
           column->kind == AS_COLUMN_FAILURE;
}

static as_run failed_run(as_batch *batch, const as_column *column, const char *cell)
{
    if (as_is_exit_status(column, cell))
        return as_run_from_status(strtod(cell, NULL));
    return as_batch_reported_failure(batch, column->name, *cell ? cell : "(empty)");
}

/* Looks for a sign of failure in a cell that gives the sample no figure. */
static void check_other_cell(const as_table *t, as_batch *batch, const as_row *row, size_t index)
{
    const as_column *column = &t->columns[index];
    const char *cell = as_grid_cell(&t->grid, row, index);
    as_run *run = &as_batch_samples(batch)->runs[as_batch_samples(batch)->count - 1];
    bool is_suspect = false;
    if (tells_outcome(column)) {
        const bool has_failed = as_shows_failure(column, cell);
        /* A real exit status says more than a word in an earlier column. */
        if (has_failed && run->code == 0)
            *run = failed_run(batch, column, cell);
        is_suspect = has_failed && t->arm_names && !t->arm_names[index];
    } else if (column->kind == AS_COLUMN_VALUES) {
        is_suspect = as_counts_successes(column->name) &&
                     strcmp(cell, as_grid_cell(&t->grid, t->grid.rows, index)) != 0;
        is_suspect |= strpbrk(cell, "123456789") &&
                      as_meaning_of(column->name, "", NULL).cost == AS_ERROR_COST;
    } else if (column->kind != AS_COLUMN_WORKLOAD && index != t->arm) {
        is_suspect = as_tells_of_failure(cell);
    }
    if (is_suspect)
        as_case_note_doubt(batch->data, "the column \"%s\" tells of failures", column->name);
}

static char *name_case(reader *r, const as_row *row, const char *arm)
{
    if (!r->table.numbers_cases)
        return as_case_of_row(&r->table, row);
    const json_int_t number = json_integer_value(json_object_get(r->row_counts, arm)) + 1;
    json_object_set_new_nocheck(r->row_counts, arm, json_integer(number));
    return as_format("row %lld", (long long)number);
}

static ph_status read_sample(reader *r, const as_row *row, const char *arm)
{
    const as_table *t = &r->table;
    char *name = name_case(r, row, arm);
    as_batch *batch = as_side_find_or_add(t->source->side, name, arm);
    free(name);
    as_keep_first(&batch->metric, t->metric);
    as_batch_begin(batch, as_run_from_status(0));
    for (size_t i = 0; i < t->grid.width; i++) {
        if (!describes(t, i, arm))
            continue;
        if (is_measured(t, i))
            PH_TRY(read_value(r, batch, row, i));
        else
            check_other_cell(t, batch, row, i);
        if (!is_measured(t, i) || as_is_missing(as_grid_cell(&t->grid, row, i)))
            as_keep_cell(batch, t, row, i);
    }
    return PH_OK;
}

/* One arm's columns may be shorter than another's. An empty cell above their end is a gap. */
static bool has_ended(const reader *r, const as_row *row, const char *arm)
{
    const as_table *t = &r->table;
    for (size_t i = 0; i < t->grid.width; i++) {
        if (t->columns[i].kind == AS_COLUMN_WORKLOAD || t->numbers_cases)
            return false;
        const bool is_own = t->arm_names[i] && describes(t, i, arm);
        if (is_own && (size_t)(row - t->grid.rows) < r->ends[i])
            return false;
        if (!t->arm_names[i] && tells_outcome(&t->columns[i]) &&
            as_shows_failure(&t->columns[i], as_grid_cell(&t->grid, row, i)))
            return false;
    }
    return true;
}

static ph_status read_arms(reader *r, const as_row *row)
{
    const as_table *t = &r->table;
    for (size_t i = 0; i < t->grid.width; i++) {
        const char *arm = t->arm_names[i];
        size_t first = 0;
        while (arm && !(t->arm_names[first] && describes(t, first, arm)))
            first++;
        if (arm && first == i && has_ended(r, row, arm))
            as_side_note_deviation(t->source->side, "\"%s\" has no value in the last rows.", arm);
        else if (arm && first == i)
            PH_TRY(read_sample(r, row, arm));
    }
    return PH_OK;
}

static ph_status read_row(reader *r, const as_row *row)
{
    const as_table *t = &r->table;
    if (as_is_summary_row(t, row)) {
        as_side_note_deviation(t->source->side, "the row \"%s\" is ignored.",
                               as_grid_cell(&t->grid, row, 0));
        return PH_OK;
    }
    if (t->arm_names)
        return read_arms(r, row);
    const char *arm = as_grid_cell(&t->grid, row, t->arm);
    if (t->arm != AS_NO_COLUMN && !*arm)
        return as_fail_at_row(t, row, "this row names no arm");
    return read_sample(r, row, arm);
}

/* Titles and comments give no figures, but may say that something failed, or what the figures are.
 */
static ph_status check_other_lines(const reader *r)
{
    const as_table *t = &r->table;
    const as_text *text = &t->source->text;
    size_t count = 0;
    for (size_t i = 0; i < text->line_count; i++) {
        const bool is_heading =
            t->grid.width == 1 && t->grid.header.width > 0 && i == t->grid.header.line;
        const char *line = text->lines[i];
        if ((t->grid.is_in_table[i] && !is_heading) || !as_has(line, "^(?!sep=|```).*[[:alnum:]]"))
            continue;
        if (r->assumes_time && as_has(line, NOT_A_TIME))
            return as_fail_at(t->source->error, text, i,
                              "this suggests that the numbers are not times. Name them with "
                              "--metric, or give their unit, as in --unit wall=s.");
        if (as_tells_of_failure(line) && !(is_heading && !strchr(line, ' ')))
            as_note_failure_at(t->source, i);
        if (is_heading && strpbrk(line, AS_DIGITS))
            as_side_note_deviation(t->source->side, "\"%s\" was read as a heading.", line);
        count += !is_heading;
    }
    if (count > 0)
        as_side_note_deviation(t->source->side, "%s has %zu line%s of titles or comments.",
                               text->name, count, count == 1 ? "" : "s");
    return PH_OK;
}

static void note_columns(const as_table *t)
{
    for (size_t i = 0; i < t->grid.width; i++) {
        const as_column *c = &t->columns[i];
        if (c->declared)
            as_set_add(&t->source->side->units_used, c->declared);
        if (i != t->arm && c->kind != AS_COLUMN_UNIT && c->kind != AS_COLUMN_INDEX &&
            c->kind != AS_COLUMN_WORKLOAD && !tells_outcome(c) && !is_measured(t, i))
            as_side_note_deviation(t->source->side, "the column \"%s\" is ignored.", c->name);
    }
}

/* A suite that prints stray numbers, and no header, has printed no results. */
static bool looks_like_table(const as_table *t)
{
    bool has_values = false;
    for (size_t i = 0; i < t->grid.width; i++)
        has_values |= t->columns[i].kind == AS_COLUMN_VALUES;
    return has_values && (!t->source->side->plan->suite || t->grid.header.width > 1);
}

static ph_status read_rows(reader *r)
{
    as_table *t = &r->table;
    for (size_t i = 0; i < t->grid.header.width; i++) {
        if (strcasestr(as_grid_cell(&t->grid, &t->grid.header, i), "stddev"))
            return as_fail_at_row(t, &t->grid.header,
                                  "these are summaries, and a verdict needs a row for each run");
    }
    if (!looks_like_table(t))
        return PH_OK;
    PH_TRY(as_find_layout(t));
    for (size_t n = 0; n < t->grid.row_count; n++) {
        const as_row *row = &t->grid.rows[n];
        for (size_t i = 0; i < row->width && !as_is_summary_row(t, row); i++)
            r->ends[i] = *as_grid_cell(&t->grid, row, i) ? n + 1 : r->ends[i];
    }
    for (size_t i = 0; i < t->grid.row_count; i++)
        PH_TRY(read_row(r, &t->grid.rows[i]));
    note_columns(t);
    return check_other_lines(r);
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

static ph_status read_grid(reader *r)
{
    as_table *t = &r->table;
    stand_up_list(&t->grid);
    /* A column that has a heading but no cells may be an arm that has no results. */
    t->grid.width = ph_max(t->grid.width, t->grid.header.width);
    if (t->grid.width > MOST_COLUMNS)
        return as_fail_at_row(t, t->grid.rows, "there are over %d columns", MOST_COLUMNS);
    t->columns = as_allocate(t->grid.width, sizeof *t->columns);
    r->ends = as_allocate(t->grid.width, sizeof *r->ends);
    r->row_counts = json_object();
    for (size_t i = 0; i < t->grid.width; i++) {
        t->columns[i] = as_describe_column(&t->grid, i, t->source->side->plan);
        r->unit_column = t->columns[i].kind == AS_COLUMN_UNIT ? i : r->unit_column;
    }
    const ph_status status = read_rows(r);
    for (size_t i = 0; i < t->grid.width; i++)
        as_column_free(&t->columns[i]);
    free(t->columns);
    free(t->arm_names);
    free(r->ends);
    json_decref(r->row_counts);
    return status;
}

ph_status as_read_table(as_source *source)
{
    reader r = {.table = {.source = source}, .unit_column = AS_NO_COLUMN};
    PH_TRY(as_grid_read(&r.table.grid, &source->text, source->error));
    const ph_status status = r.table.grid.row_count > 0 ? read_grid(&r) : PH_OK;
    as_grid_free(&r.table.grid);
    return status;
}
