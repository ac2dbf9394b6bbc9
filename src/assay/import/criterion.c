/* What criterion prints: one estimate for each benchmark, in its own layout or in libtest's. */
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <stdlib.h>
#include <string.h>

/* The estimate stands between its bounds. Those of a change are percentages, with no space. */
#define ESTIMATE "time: +\\[[\\d.]+ \\S+ ([\\d.]+ \\S+) [\\d.]+ \\S+\\]"
#define BENCHER "bench: +([\\d,.]+ \\w+)/iter"
#define FAILURE "^thread .* panicked at|^error: (?:bench failed|could not compile)|^test .*FAILED"

typedef struct {
    as_source *source;
    char *started;        /* The benchmark that has been named but has no result yet, or null. */
    const char *previous; /* The last line that was not blank. */
    char *program;        /* The file of benchmarks that cargo said it was running, or null. */
} reader;

/* cargo-criterion prints this layout too, beside messages that have the samples. */
bool as_is_criterion(const as_text *text)
{
    return (as_has(text->whole, ESTIMATE) || as_has(text->whole, BENCHER)) &&
           !strstr(text->whole, "\"benchmark-complete\"");
}

/* Takes over `name`, which may be null. */
static void start(reader *r, char *name)
{
    if (r->started && (!name || strcmp(r->started, name) != 0))
        as_side_note_doubt(r->source->side, "%s names %s, but has no result for it",
                           r->source->text.name, r->started);
    free(r->started);
    r->started = name;
}

static ph_status add_estimate(reader *r, const char *name, const char *estimate, size_t index)
{
    double value = 0;
    const char *unit_name = as_scan_number(&value, estimate, '.');
    if (!name || !*name || !unit_name)
        return as_fail_at(r->source->error, &r->source->text, index,
                          "this result lacks a name or a number");
    const as_unit unit =
        strcmp(unit_name, "ps") == 0 ? (as_unit){AS_SECONDS, 1e-12} : as_find_unit(unit_name);
    const bool is_time = unit.base && strcmp(unit.base, AS_SECONDS) == 0;
    const char *metric = is_time ? AS_TIME_PER_OPERATION : unit_name;
    as_side *side = r->source->side;
    as_batch *batch = as_side_benchmark(side, AS_CRITERION, name, NULL);
    /* criterion shortens a long name and numbers a repeated one, and its filter knows neither. */
    if (!as_has(name, "(?:\\.\\.\\.| #\\d+)$"))
        as_keep_first(&batch->name_in_harness, name);
    as_keep_first(&batch->metric, metric);
    as_batch_set_setting(batch, "the file of benchmarks", r->program);
    side->process++;
    as_batch_begin_repetition(batch, side, as_run_from_status(0));
    as_batch_set(batch, metric, unit.base ? unit.base : "", value * unit.scale);
    free(r->started);
    r->started = NULL;
    return PH_OK;
}

/* A long name is on the line above its result. */
static ph_status read_estimate(reader *r, char *line, const char *estimate, size_t index)
{
    char *label = line;
    for (char *next = line; (next = strstr(next, "time: ")); next++)
        label = next;
    *label = '\0';
    const char *name = as_trim(line);
    return add_estimate(r, *name ? name : r->previous, estimate, index);
}

static void read_progress(reader *r, const char *line)
{
    char *name = as_capture(line, "^test (.+?) +\\.\\.\\. (?!ok$|ignored)");
    if (!name)
        name = as_capture(line, "^Benchmarking (.+?): (?:Warming up|Collecting|Analyzing)");
    if (name)
        start(r, name);
    char *program = as_capture(line, "^ *Running (\\S+\\.rs) ");
    if (program) {
        free(r->program);
        r->program = program;
    }
}

static ph_status read_line(reader *r, size_t index)
{
    char *line = r->source->text.lines[index];
    if (as_has(line, FAILURE))
        return as_fail_as_incomplete(r->source, index);
    read_progress(r, line);
    char *estimate = as_capture(line, ESTIMATE);
    char *bencher = as_capture(line, BENCHER);
    ph_status status = PH_OK;
    if (estimate)
        status = read_estimate(r, line, estimate, index);
    else if (bencher)
        status = add_estimate(r, r->started, bencher, index);
    else if (as_has(line, "time: +\\[[^%]*$"))
        as_side_note_doubt(r->source->side, "%s, line %zu, has a result that cannot be read",
                           r->source->text.name, index + 1);
    if (*as_trim(line))
        r->previous = estimate ? NULL : as_trim(line);
    free(estimate);
    free(bencher);
    return status;
}

ph_status as_read_criterion(as_source *source)
{
    reader r = {.source = source};
    ph_status status = PH_OK;
    for (size_t i = 0; i < source->text.line_count && status == PH_OK; i++)
        status = read_line(&r, i);
    start(&r, NULL);
    free(r.program);
    if (!source->side->plan->suite)
        as_side_note_deviation(source->side, "criterion prints one estimate for each run. Its "
                                             "folder, target/criterion, has the samples.");
    return status;
}
