/* Google Benchmark's console table and its CSV. Each row becomes a run as its JSON would have it.
 */
#include "assay/import/cells.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONSOLE_HEADER "^Benchmark +Time +CPU +Iterations"
#define CSV_HEADER "^name,iterations,real_time,cpu_time,time_unit"
#define TIMES " +[\\d.]+ [num]?s +[\\d.]+ [num]?s +\\d+(?: |$)"

/* The cells of a console row after its name. */
enum { REAL_TIME, TIME_UNIT, CPU_TIME, FIRST_COUNTER = 5, FIXED_HEADINGS = 4 };

typedef struct {
    as_source *source;
    json_t *runs;     /* Those of the current process. */
    json_t *headings; /* Null before the first header. */
    bool is_csv;
} reader;

bool as_is_google_table(const as_text *text)
{
    return as_has(text->whole, "(*ANYCRLF)" CONSOLE_HEADER "|" CSV_HEADER);
}

/* Counters are shortened, as in "2.5k", "11Gi/s" and "3ms". Older versions leave out the "i". */
static void set_counter(json_t *run, const char *name, const char *text)
{
    static const char prefixes[] = "fpnum kMGTP";
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || !as_has(end, "^(?:[fpnumkKMGTP]i?)?(?:/s|s|%)?$"))
        return;
    const char *prefix = *end ? strchr(prefixes, *end == 'K' ? 'k' : *end) : NULL;
    if (prefix) {
        const bool is_binary = end[1] == 'i' || strcmp(name, "bytes_per_second") == 0;
        value *= pow(is_binary ? 1024 : 1000, (double)(prefix - strchr(prefixes, ' ')));
    }
    json_object_set_new(run, name, json_real(value));
}

/* Counters are NAME=VALUE, or else stand under headings of their own. */
static void read_figures(const reader *r, json_t *run, const char *figures)
{
    json_t *cells = json_array();
    as_split_cells(cells, figures, ' ');
    set_counter(run, "real_time", as_list_text(cells, REAL_TIME));
    set_counter(run, "cpu_time", as_list_text(cells, CPU_TIME));
    json_object_set(run, "time_unit", json_array_get(cells, TIME_UNIT));
    for (size_t i = FIRST_COUNTER; i < json_array_size(cells); i++) {
        const char *cell = as_list_text(cells, i);
        const char *heading = as_list_text(r->headings, i - FIRST_COUNTER + FIXED_HEADINGS);
        char *name = as_capture(cell, "^(.+)=");
        if (name)
            set_counter(run, name, cell + strlen(name) + 1);
        else if (heading && strcmp(heading, "UserCounters...") != 0)
            set_counter(run, heading, cell);
        free(name);
    }
    json_decref(cells);
}

/* Returns null for a line that is no row. */
static json_t *read_console_row(const reader *r, const char *line)
{
    char *name = as_capture(line, "^(\\S.*?)(?<! )(?:" TIMES "| +ERROR OCCURRED: | +SKIPPED: )");
    if (!name)
        return NULL;
    json_t *run = json_pack("{ss}", "name", name);
    const char *rest = line + strlen(name);
    rest += strspn(rest, " ");
    if (as_after(rest, "ERROR")) {
        json_object_set_new(run, "error_occurred", json_true());
        json_object_set_new(run, "error_message", json_string(rest));
    } else if (as_after(rest, "SKIPPED")) {
        json_object_set_new(run, "skipped", json_true());
    } else {
        read_figures(r, run, rest);
    }
    free(name);
    return run;
}

static json_t *read_csv_row(const reader *r, const char *line)
{
    json_t *cells = json_array();
    as_split_cells(cells, line, ',');
    /* A row with an error has no times, and stops before the counters. */
    const bool is_row =
        (json_array_size(cells) == json_array_size(r->headings) && as_has(line, ",[num]?s,")) ||
        as_has(line, ",,(?:true|false),");
    json_t *run = is_row ? json_object() : NULL;
    for (size_t i = 0; run && as_list_text(cells, i) && as_list_text(r->headings, i); i++) {
        const char *heading = as_list_text(r->headings, i);
        const char *cell = as_list_text(cells, i);
        if (*cell && as_is_one_of(heading, "name|time_unit|error_message"))
            json_object_set(run, heading, json_array_get(cells, i));
        else if (*cell && strcmp(heading, "error_occurred") == 0)
            json_object_set_new(run, as_is_one_of(cell, "true") ? heading : "skipped", json_true());
        else if (!as_is_one_of(heading, "label|error_message"))
            set_counter(run, heading, cell);
    }
    json_decref(cells);
    return run;
}

static ph_status end_process(reader *r)
{
    json_t *document = json_pack("{so}", "benchmarks", r->runs);
    r->runs = json_array();
    r->source->side->process++;
    const ph_status status = as_read_google_benchmark(r->source, document);
    json_decref(document);
    return status;
}

static ph_status read_line(reader *r, size_t index)
{
    const char *line = r->source->text.lines[index];
    if (as_has(line, CONSOLE_HEADER "|" CSV_HEADER)) {
        r->is_csv = *line == 'n';
        json_decref(r->headings);
        r->headings = json_array();
        as_split_cells(r->headings, line, r->is_csv ? ',' : ' ');
        return end_process(r);
    }
    json_t *run = !r->headings ? NULL : (r->is_csv ? read_csv_row : read_console_row)(r, line);
    if (run)
        json_array_append_new(r->runs, run);
    else if (as_tells_of_failure(line))
        as_note_failure_at(r->source, index);
    else if (strstr(line, "Library was built as DEBUG"))
        as_side_note_deviation(r->source->side, "the benchmark library was a debug build.");
    else if (strstr(line, "CPU scaling is enabled"))
        as_side_note_deviation(r->source->side, "CPU frequency scaling was on.");
    else if (r->headings &&
             as_has(line, "^(?:\"[^\"]*\"|[^\\s,]+),\\d+,\\d|^\\S+ +[\\d.]+ [num]?s\\b"))
        as_side_note_doubt(r->source->side, "%s, line %zu, has a result that cannot be read",
                           r->source->text.name, index + 1);
    return PH_OK;
}

ph_status as_read_google_table(as_source *source)
{
    reader r = {.source = source, .runs = json_array()};
    ph_status status = PH_OK;
    for (size_t i = 0; i < source->text.line_count && status == PH_OK; i++)
        status = read_line(&r, i);
    if (status == PH_OK)
        status = end_process(&r);
    json_decref(r.runs);
    json_decref(r.headings);
    return status;
}
