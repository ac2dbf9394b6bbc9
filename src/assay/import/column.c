#include "assay/import/column.h"

#include "assay/import/role.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SUCCESSES                                                                                  \
    "ok|success|successes|successful|succeeded|pass|passed|tests "                                 \
    "passed|correct|valid|verified|completed|matches"
#define PARAMETERS                                                                                 \
    "n|size|input size|batch|batch "                                                               \
    "size|length|threads|workers|cores|cpus|procs|jobs|clients|connections|concurrency|level|"     \
    "depth|param|parameter"
#define TRUE_WORDS                                                                                 \
    "true|t|yes|y|1|1.0|ok|pass|passed|success|succeeded|completed|done|\u2713|\u2714|\u2705"
#define FALSE_WORDS "false|f|no|n|0|0.0|ok"
#define DATE "^\\d{1,4}[-/.]\\d\\d?[-/.]\\d|^\\d\\d?:\\d\\d"
#define RUN_NUMBER                                                                                 \
    "(?i)^(?:run|trial|try|rep|round|sample|iteration|attempt)?[ #_-]*\\d+(?:\\.|st|nd|rd|th)?$"

static const char *const METRICS[][2] = {
    {AS_WALL, "wall|wall time|wall clock|time|times|elapsed|elapsed time|real|duration|runtime"},
    {AS_CPU, "cpu|cpu time"},
    {"user", "user|user time"},
    {"system", "system|sys|system time"},
    {AS_MEMORY, "memory|mem|rss|max rss|maxrss|peak rss|peak memory"},
};

static const char *const KINDS[] = {
    [AS_COLUMN_INDEX] = ("#|run|run id|index|i|id|no|no.|nr|iteration|iter|sample|trial|rep|"
                         "repetition|pair|round"),
    [AS_COLUMN_UNUSED] = "seed|date|timestamp|note|notes|comment|comments",
    [AS_COLUMN_TEXT] = "host|hostname|machine",
    [AS_COLUMN_ARM] = "arm|variant|version|command|label|group|branch|build|revision|commit",
    [AS_COLUMN_WORKLOAD] = ("case|workload|benchmark|test|scenario|input|operation|query|endpoint|"
                            "task|dataset"),
    [AS_COLUMN_UNIT] = "unit|units|time unit",
    [AS_COLUMN_STATUS] = ("exit|exit code|exitcode|exit status|status|status code|http status|"
                          "http code|return code|returncode|rc|signal|outcome"),
    [AS_COLUMN_SUCCESS] = (SUCCESSES),
    [AS_COLUMN_FAILURE] =
        "error|err|error message|exception|fail|failed|failure|crashed|timeout|timed out|oom",
};

/* What a column's cells hold, apart from those that are missing. */
typedef struct {
    bool has_number;
    bool has_text;
    bool has_name;     /* Text that is neither a date nor a run's number. */
    bool has_word;     /* Text without a digit. */
    bool has_quantity; /* A number other than 0 and 1. */
    bool has_verdict;  /* A word such as "failed". */
    bool skips;        /* The numbers neither count up nor start again. */
} contents;

bool as_is_missing(const char *cell)
{
    return as_is_one_of(cell, "|-|\u2013|\u2014|NA|N/A|#N/A|NaN|null|none");
}

bool as_is_summary(const char *cell)
{
    return as_is_one_of(cell,
                        "mean|average|avg|median|geomean|min|max|minimum|maximum|stddev|stdev|"
                        "sd|total|sum|count");
}

bool as_counts_successes(const char *heading)
{
    return as_has(heading, "(?i)^(?:\\w+[ _])?(?:" SUCCESSES ")(?:[ _](?:count|rate))?$");
}

bool as_is_derived(const as_column *column)
{
    return as_has(column->name, "(?i)\\b(?:ratio|change|delta|diff|difference|speed-?up|gain|"
                                "improvement|saved|relative)\\b|%|\u0394");
}

bool as_shows_failure(const as_column *column, const char *cell)
{
    if (column->kind == AS_COLUMN_SUCCESS)
        return !as_is_one_of(cell, TRUE_WORDS);
    if (column->kind == AS_COLUMN_FAILURE)
        return !as_is_missing(cell) && !as_is_one_of(cell, FALSE_WORDS);
    const double code = strtod(cell, NULL);
    /* An exit status may be 200 too, so only these headings are taken for HTTP's. */
    const bool is_http = as_has(column->subject, "(?i)^(?:status|http)");
    return !as_is_one_of(cell, "|0|0.0") && !(is_http && code >= 200 && code < 300) &&
           !(code == 0 && as_is_one_of(cell, TRUE_WORDS));
}

bool as_is_exit_status(const as_column *column, const char *cell)
{
    if (column->kind != AS_COLUMN_STATUS || !as_has(cell, "^-?[1-9]\\d*(?:\\.0+)?(?: \\(.*)?$"))
        return false;
    /* "status" heads HTTP's codes too, whose failures are all above any exit status. */
    return as_has(column->subject, "(?i)^(?:exit|return|rc$)") ||
           (as_has(column->subject, "(?i)^status") && strtod(cell, NULL) <= UINT8_MAX);
}

/* East Asian keyboards give brackets of full width. */
static char *with_plain_brackets(const char *heading)
{
    static const char *const wide[][2] = {{"\uff08", "("}, {"\uff09", ")"}, {"\uff3b", "["},
                                          {"\uff3d", "]"}, {"\u3010", "["}, {"\u3011", "]"},
                                          {"\u3000", " "}, {"\u00a0", " "}};
    char *plain = as_allocate(strlen(heading) + 1, 1);
    for (char *out = plain; *heading; out++) {
        size_t i = 0;
        while (i < PH_LENGTH(wide) && !as_after(heading, wide[i][0]))
            i++;
        *out = *(i < PH_LENGTH(wide) ? wide[i][1] : heading);
        heading += i < PH_LENGTH(wide) ? strlen(wide[i][0]) : 1;
    }
    return plain;
}

static bool is_rate(const char *text)
{
    return as_meaning_of(text, "", NULL).sense == AS_HIGHER_IS_BETTER;
}

/* "time (ms)", "time_ms", "time in ms", "time/ms" and "ms" end in a unit. "plan B" does not, and
 * nor does "allocs/s". */
static as_unit cut_unit(char *name)
{
    const as_unit none = {NULL, 1};
    if (as_has(name, "(?i)(?:/|per[ _])[mun]?s(?:ec|econd)?[])]?$") &&
        !as_has(name, "(?i)(?:time|wall|cpu|latency|elapsed|duration) ?/\\w+$"))
        return none;
    size_t end = strlen(name);
    end -= end > 0 && strchr(")]", name[end - 1]);
    size_t start = end;
    while (start > 0 && !strchr("([_ /", name[start - 1]))
        start--;
    char *word = as_must(strndup(name + start, end - start));
    const as_unit unit = !name[end] && as_is_one_of(word, "B|h") ? none : as_find_unit(word);
    free(word);
    if (!unit.base)
        return unit;
    while (start > 0 && strchr("([_ /,", name[start - 1]))
        start--;
    name[start >= 3 && as_after(name + start - 3, " in") ? start - 3 : start] = '\0';
    return unit;
}

static void set_unit(as_column *column, const char *name)
{
    column->unit = as_find_unit(name);
    free(column->other_unit);
    column->other_unit = column->unit.base ? NULL : as_copy(name);
    column->is_rate = !column->unit.base && (column->is_rate || is_rate(name));
}

static void read_units_row(as_column *column, const char *cell)
{
    char *name = as_capture(cell, "^[([]?([^])-]+)");
    if (name && column->unit.base)
        column->has_two_units = as_find_unit(name).scale != column->unit.scale;
    else if (name)
        set_unit(column, name);
    free(name);
}

/* --unit names a column by its heading or by its metric, and "wall" also names bare numbers. */
static void read_declared_unit(as_column *column, const as_plan *plan)
{
    for (size_t i = 0; as_list_text(plan->units, i) && !column->unit.base; i++) {
        const char *declared = as_list_text(plan->units, i);
        const char *equals = strrchr(declared, '=');
        char *name = as_must(strndup(declared, (size_t)(equals - declared)));
        const char *metric = column->metric     ? column->metric
                             : *column->subject ? column->subject
                             : plan->metric     ? plan->metric
                                                : AS_WALL;
        if (strcmp(name, column->name) == 0 || strcmp(name, metric) == 0) {
            set_unit(column, equals + 1);
            column->declared = declared;
        }
        free(name);
    }
}

static void read_subject(as_column *column)
{
    char *words = as_copy(column->subject);
    for (char *joint = words; (joint = strpbrk(joint, "_-"));)
        *joint = ' ';
    for (size_t i = 0; i < PH_LENGTH(METRICS); i++) {
        if (as_is_one_of(words, METRICS[i][1]))
            column->metric = METRICS[i][0];
    }
    for (size_t kind = 0; kind < PH_LENGTH(KINDS) && !column->unit.base; kind++) {
        /* "old version" and "new build" are arms, but "old status" is a status. */
        const bool may_apply = column->role == AS_ARM_COUNT || kind >= AS_COLUMN_STATUS;
        if (may_apply && as_is_one_of(words, KINDS[kind]))
            column->kind = (as_column_kind)kind;
    }
    column->is_parameter = as_is_one_of(words, PARAMETERS);
    free(words);
}

static void read_number(as_column *column, contents *found, double value, as_unit unit, double last)
{
    found->has_number = true;
    found->has_quantity |= value != 0 && value != 1;
    found->skips |= !isnan(last) && value != last + 1 && value > 1;
    column->has_only_integers &= value == floor(value);
    if (unit.base && !column->unit.base) {
        column->needs_units = true;
        column->unit = unit;
    }
}

static contents read_cells(as_column *column, const as_grid *grid, size_t index)
{
    contents found = {0};
    double last = NAN;
    for (size_t i = 0; i < grid->row_count; i++) {
        const char *cell = as_grid_cell(grid, &grid->rows[i], index);
        double value;
        as_unit unit;
        if (as_scan_quantity(&value, &unit, cell, grid->mark)) {
            read_number(column, &found, value, unit, last);
            last = value;
        } else if (!as_is_missing(cell)) {
            const bool is_label = index == 0 && as_is_summary(cell);
            found.has_text = true;
            found.has_name |= !is_label && !as_has(cell, DATE) && !as_has(cell, RUN_NUMBER);
            found.has_word |= !is_label && !strpbrk(cell, AS_DIGITS);
            found.has_verdict |= as_is_one_of(cell, "pass|passed|fail|failed|ok|success|failure");
        }
    }
    return found;
}

/* Corrects what the heading suggested. */
static as_column_kind kind_by_cells(const as_column *column, contents found, size_t index)
{
    const as_column_kind kind = column->kind;
    const bool is_unnamed = !*column->name && !column->unit.base;
    if (!found.has_number && !found.has_text)
        return kind == AS_COLUMN_VALUES && !column->metric && column->role == AS_ARM_COUNT
                   ? AS_COLUMN_INDEX
                   : kind;
    if (kind == AS_COLUMN_SUCCESS || kind == AS_COLUMN_FAILURE)
        return found.has_quantity && !found.has_text ? AS_COLUMN_VALUES : kind;
    if (kind == AS_COLUMN_UNIT)
        return found.has_text ? kind : AS_COLUMN_VALUES;
    if (kind == AS_COLUMN_INDEX)
        return found.has_word ? AS_COLUMN_TEXT : kind;
    if (kind != AS_COLUMN_VALUES)
        return kind;
    if (is_unnamed)
        return found.has_name || (found.skips && index == 0) ? AS_COLUMN_TEXT : AS_COLUMN_INDEX;
    if (found.has_number || column->metric || (column->role != AS_ARM_COUNT && !*column->subject))
        return kind;
    if (found.has_verdict)
        return AS_COLUMN_STATUS;
    if (as_meaning_of(column->subject, "", NULL).cost == AS_ERROR_COST)
        return AS_COLUMN_FAILURE;
    return found.has_name ? AS_COLUMN_TEXT : AS_COLUMN_UNUSED;
}

as_column as_describe_column(const as_grid *grid, size_t index, const as_plan *plan)
{
    as_column column = {.kind = AS_COLUMN_VALUES,
                        .name = with_plain_brackets(as_grid_cell(grid, &grid->header, index)),
                        .has_only_integers = true};
    column.unit = cut_unit(column.name);
    column.is_rate = !column.unit.base && is_rate(column.name);
    if (!column.unit.base)
        column.other_unit = as_capture(column.name, "(?|[([](.+)[])]|([^ _(]+/\\w+))$");
    column.role = as_role_in_name(column.name);
    column.subject =
        column.role == AS_ARM_COUNT ? as_copy(column.name) : as_without_role(column.name);
    read_units_row(&column, as_grid_cell(grid, &grid->units, index));
    read_subject(&column);
    if (column.kind == AS_COLUMN_VALUES || grid->width == 1)
        read_declared_unit(&column, plan);
    const contents found = read_cells(&column, grid, index);
    if (grid->width == 1)
        column.kind = AS_COLUMN_VALUES;
    else if (grid->header.width > 0)
        column.kind = kind_by_cells(&column, found, index);
    else if (!found.has_number)
        column.kind = found.has_verdict ? AS_COLUMN_STATUS
                      : found.has_text  ? AS_COLUMN_TEXT
                                        : AS_COLUMN_INDEX;
    return column;
}

void as_column_free(as_column *column)
{
    free(column->name);
    free(column->subject);
    free(column->other_unit);
}
