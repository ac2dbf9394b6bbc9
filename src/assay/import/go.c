/* Go's benchmark format. Each result line is a repetition. */
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define RESULT "^[ \\t]*Benchmark(?![a-z])\\S*[ \\t]+\\d+[ \\t]+\\d\\S*[ \\t]+\\S"
/* Go prints a name and a tab before it runs a benchmark, and with -v also the name alone. */
#define NAME "^Benchmark[^a-z\\s]\\S*(?= *\\t| *$| {2})"
/* What a benchmark prints comes between its name and these figures. */
#define FIGURES "(?<!\\d)\\d++(?:\\t *\\d[\\d.e+]*+ \\S|[ \\t]+\\d[\\d.e+]*+ ns/op).*"
#define FAILURE                                                                                    \
    "--- FAIL: |^FAIL|^panic: |^fatal error: |^exit status \\d+$|^signal: (?:killed|segm|abort)"
#define ENVIRONMENT "goos|goarch|pkg|cpu"

typedef struct {
    as_source *source;
    json_t *configuration;
    json_t *printed_keys;     /* Of lines such as "status: ok" that a benchmark printed. */
    json_t *higher_is_better; /* What Unit lines declare, by unit. */
    char *awaited;            /* The benchmark whose name has come without figures, or null. */
    bool is_announced;        /* That name came alone on its line, and will come again. */
    bool is_in_log;           /* Go's opening lines have come, and its closing line has not. */
} reader;

bool as_is_go(const as_text *text)
{
    for (size_t i = 0; i < text->line_count; i++) {
        const char *line = text->lines[i];
        if (as_has(line, RESULT "|^Benchmark[^a-z\\s]\\S*-\\d+ *\\t\\D|^ *\\d+\\t *[\\d.]+ ns/op|"
                                "^ok +\\t\\S+\\t|^--- FAIL: Benchmark|^FAIL\\t\\S+[\\t ][\\d[]"))
            return true;
    }
    return false;
}

static void end_log(reader *r, bool is_finished)
{
    as_side *side = r->source->side;
    side->has_finished_log |= is_finished;
    side->has_unfinished_log |= r->is_in_log && !is_finished;
    side->process++;
    r->is_in_log = false;
}

static void stop_awaiting(reader *r)
{
    free(r->awaited);
    r->awaited = NULL;
}

/* A name needs no figures of its own if `next` is the same benchmark, or a part of it. */
static void give_up_awaiting(reader *r, const char *next)
{
    const char *rest = r->awaited ? as_after(next, r->awaited) : NULL;
    if (r->awaited && !(rest && as_has(rest, "^(?:/|-\\d+$)")) &&
        !(rest && !*rest && r->is_announced))
        as_side_note_doubt(r->source->side, "%s names %s, but has no result for it",
                           r->source->text.name, r->awaited);
    stop_awaiting(r);
}

static void read_configuration(reader *r, char *line)
{
    char *colon = line + strcspn(line, ":" AS_BLANKS);
    if (!islower((unsigned char)*line) || *colon != ':' || (colon[1] && !isblank(colon[1] & 0xff)))
        return;
    *colon = '\0';
    if (strcmp(line, "goos") == 0) {
        end_log(r, false);
        r->is_in_log = true;
    }
    if (r->awaited && !as_is_one_of(line, ENVIRONMENT))
        as_set_add(&r->printed_keys, line);
    if (json_object_get(r->printed_keys, line))
        json_object_del(r->configuration, line);
    else
        json_object_set_new(r->configuration, line, ph_json_text(as_trim(colon + 1)));
}

static void read_unit(reader *r, char *line)
{
    char *rest = NULL;
    const char *unit = strtok_r(line, AS_BLANKS, &rest);
    for (const char *word; unit && (word = strtok_r(NULL, AS_BLANKS, &rest));) {
        if (as_is_one_of(word, "better=higher|better=lower"))
            json_object_set_new(r->higher_is_better, unit,
                                json_boolean(as_is_one_of(word, "better=higher")));
    }
}

/* The configuration that tells arms apart, such as "note: before". To free(). */
static char *describe_arm(const reader *r)
{
    char *text = as_copy("");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (r->configuration, key, value) {
        if (as_is_one_of(key, ENVIRONMENT))
            continue;
        char *part = as_format("%s: %s", key, json_string_value(value));
        as_append_part(&text, ", ", part);
        free(part);
    }
    return text;
}

static as_batch *find_batch(const reader *r, const char *name)
{
    as_side *side = r->source->side;
    const char *package = as_json_member(r->configuration, "pkg");
    const char *processor = as_json_member(r->configuration, "cpu");
    const bool is_one_arm = side->plan->suite || (side->plan->pool && !side->has_both_arms);
    char *workload = package ? as_format("%s.%s", package, name) : as_copy(name);
    char *label = describe_arm(r);
    as_batch *batch = as_side_benchmark(side, AS_GO, workload, is_one_arm ? NULL : label);
    if (as_batch_samples(batch)->count == 0 && strcmp(batch->workload, workload) == 0) {
        as_keep_first(&batch->package, package);
        free(batch->name_in_harness);
        batch->name_in_harness = as_capture(name, "^[^/-]*");
    }
    if (is_one_arm && *label)
        as_batch_set_setting(batch, "Go's configuration", label);
    as_batch_set_setting(batch, "goos", as_json_member(r->configuration, "goos"));
    as_batch_set_hardware(batch,
                          processor ? processor : as_json_member(r->configuration, "goarch"));
    free(workload);
    free(label);
    return batch;
}

static void set_figure(as_batch *batch, const char *unit, double value)
{
    const bool is_time = strcmp(unit, "ns/op") == 0;
    const char *name = is_time ? AS_TIME_PER_OPERATION : unit;
    const char *base = is_time ? AS_SECONDS : strcmp(unit, "B/op") == 0 ? AS_BYTES : "";
    as_batch_set(batch, name, base, is_time ? value / 1e9 : value);
    as_keep_first(&batch->metric, name);
}

/* `figures` is a count of iterations, and then pairs of a number and a unit. */
static ph_status read_result(const reader *r, const char *name, char *figures, size_t index)
{
    as_batch *batch = find_batch(r, name);
    as_batch_begin_repetition(batch, r->source->side, as_run_from_status(0));
    char *rest = NULL;
    strtok_r(figures, AS_BLANKS, &rest);
    for (const char *figure; (figure = strtok_r(NULL, AS_BLANKS, &rest));) {
        const char *unit = strtok_r(NULL, AS_BLANKS, &rest);
        char *end = NULL;
        const double value = strtod(figure, &end);
        if (*end || !unit)
            return as_fail_at(r->source->error, &r->source->text, index,
                              "expected a number and a unit at \"%s\"", figure);
        set_figure(batch, unit, value);
    }
    return PH_OK;
}

/* Reads a line that may hold the figures of the benchmark that is awaited. */
static ph_status read_output(reader *r, char *line, size_t index)
{
    char *figures = r->awaited && !r->is_announced ? as_capture(line, FIGURES) : NULL;
    if (figures) {
        const ph_status status = read_result(r, r->awaited, figures, index);
        stop_awaiting(r);
        free(figures);
        return status;
    }
    if (as_has(line, "\\d ns/op"))
        as_side_note_doubt(r->source->side, "%s, line %zu, has a result that cannot be read",
                           r->source->text.name, index + 1);
    else if (as_after(line, "Unit "))
        read_unit(r, as_after(line, "Unit "));
    else
        read_configuration(r, line);
    return PH_OK;
}

static ph_status read_line(reader *r, size_t index)
{
    char *line = r->source->text.lines[index];
    if (as_has(line, RESULT)) {
        char *figures = NULL;
        const char *name = strtok_r(line, AS_BLANKS, &figures);
        give_up_awaiting(r, name);
        return read_result(r, name, figures, index);
    }
    if (as_has(line, FAILURE))
        return as_fail_as_incomplete(r->source, index);
    char *skipped = as_capture(line, "--- SKIP: (Benchmark\\S*)");
    char *name = skipped ? NULL : as_capture(line, NAME);
    if (skipped) {
        as_set_add(&r->source->side->skipped, skipped);
        stop_awaiting(r);
        free(skipped);
    } else if (name) {
        give_up_awaiting(r, name);
        line += strlen(name);
        r->awaited = name;
        r->is_announced = !*line;
        line += strspn(line, AS_BLANKS);
    } else if (as_has(line, "^PASS *$|^ok\\s+\\S+\\s+(?:[\\d.]+s|\\(cached)")) {
        give_up_awaiting(r, "");
        end_log(r, true);
    }
    return read_output(r, line, index);
}

/* A Unit line holds for the whole file, wherever it stands. */
static void apply_units(const reader *r)
{
    const as_side *side = r->source->side;
    for (size_t i = 0; i < side->count && json_object_size(r->higher_is_better) > 0; i++) {
        as_case *data = side->batches[i]->data;
        for (as_metric *m = data->metrics; m < data->metrics + data->metric_count; m++) {
            const json_t *declared = json_object_get(r->higher_is_better, m->name);
            if (declared)
                m->sense = json_is_true(declared) ? AS_HIGHER_IS_BETTER : AS_LOWER_IS_BETTER;
        }
    }
}

ph_status as_read_go(as_source *source)
{
    reader r = {
        .source = source, .configuration = json_object(), .higher_is_better = json_object()};
    ph_status status = PH_OK;
    for (size_t i = 0; i < source->text.line_count && status == PH_OK; i++)
        status = read_line(&r, i);
    give_up_awaiting(&r, "");
    end_log(&r, false);
    apply_units(&r);
    json_decref(r.configuration);
    json_decref(r.printed_keys);
    json_decref(r.higher_is_better);
    return status;
}
