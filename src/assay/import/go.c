/* Go's benchmark format. Each result line is a sample. */
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    as_source *source;
    json_t *configuration;
    json_t *higher_is_better; /* What Unit lines declare, by unit. */
} reader;

/* A name, a count of iterations, and then a number. */
static bool is_result(const char *line)
{
    const char *next = as_after(line, "Benchmark");
    if (!next || islower((unsigned char)*next))
        return false;
    next += strcspn(next, AS_BLANKS);
    next += strspn(next, AS_BLANKS);
    next += strspn(next, AS_DIGITS);
    const size_t gap = strspn(next, AS_BLANKS);
    return gap > 0 && isdigit((unsigned char)next[gap]) && strpbrk(next + gap, AS_BLANKS);
}

bool as_is_go(const as_text *text)
{
    for (size_t i = 0; i < text->line_count; i++) {
        if (is_result(text->lines[i]))
            return true;
    }
    return false;
}

static void read_configuration(reader *r, char *line)
{
    char *colon = line + strcspn(line, ":" AS_BLANKS);
    if (!islower((unsigned char)*line) || *colon != ':' || (colon[1] && !isblank(colon[1] & 0xff)))
        return;
    *colon = '\0';
    json_object_set_new(r->configuration, line, ph_json_text(as_trim(colon + 1)));
}

static void read_unit(reader *r, char *line)
{
    char *rest = NULL;
    const char *unit = strtok_r(line, AS_BLANKS, &rest);
    for (const char *word; unit && (word = strtok_r(NULL, AS_BLANKS, &rest));) {
        if (as_after(word, "better="))
            json_object_set_new(r->higher_is_better, unit,
                                json_boolean(strcmp(word, "better=higher") == 0));
    }
}

/* The configuration that tells arms apart, such as "note: before". To free(). */
static char *describe_arm(const reader *r)
{
    char *text = as_copy("");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (r->configuration, key, value) {
        if (as_is_one_of(key, "goos|goarch|pkg|cpu"))
            continue;
        char *longer =
            as_format("%s%s%s: %s", text, *text ? ", " : "", key, json_string_value(value));
        free(text);
        text = longer;
    }
    return text;
}

static as_batch *find_batch(const reader *r, const char *name)
{
    const char *package = as_json_member(r->configuration, "pkg");
    const char *processor = as_json_member(r->configuration, "cpu");
    char *workload = package ? as_format("%s.%s", package, name) : as_copy(name);
    char *label = describe_arm(r);
    as_batch *batch = as_side_find_or_add(r->source->side, workload, label);
    as_batch_set_hardware(batch,
                          processor ? processor : as_json_member(r->configuration, "goarch"));
    free(workload);
    free(label);
    return batch;
}

static void set_figure(const reader *r, as_batch *batch, const char *unit, double value)
{
    const bool is_time = strcmp(unit, "ns/op") == 0;
    const char *name = is_time ? "time/op" : unit;
    const char *base = is_time ? AS_SECONDS : strcmp(unit, "B/op") == 0 ? AS_BYTES : "";
    const json_t *declared = json_object_get(r->higher_is_better, unit);
    as_metric *metric = as_batch_set(batch, name, base, is_time ? value / 1e9 : value);
    if (metric && declared)
        metric->sense = json_is_true(declared) ? AS_HIGHER_IS_BETTER : AS_LOWER_IS_BETTER;
    as_keep_first(&batch->metric, name);
}

static ph_status read_result(const reader *r, size_t index)
{
    const as_text *text = &r->source->text;
    char *rest = NULL;
    as_batch *batch = find_batch(r, strtok_r(text->lines[index], AS_BLANKS, &rest));
    as_batch_begin(batch, as_run_from_status(0));
    as_case_note_deviation(batch->data, "Go's repetitions may share a process, and then understate "
                                        "the noise.");
    strtok_r(NULL, AS_BLANKS, &rest);
    for (const char *figure; (figure = strtok_r(NULL, AS_BLANKS, &rest));) {
        const char *unit = strtok_r(NULL, AS_BLANKS, &rest);
        char *end = NULL;
        const double value = strtod(figure, &end);
        if (*end || !unit)
            return as_fail_at(r->source->error, text, index,
                              "expected a number and a unit at \"%s\"", figure);
        set_figure(r, batch, unit, value);
    }
    return PH_OK;
}

static ph_status read_line(reader *r, size_t index)
{
    char *line = r->source->text.lines[index];
    if (is_result(line))
        return read_result(r, index);
    if (strstr(line, "--- FAIL: ") || as_after(line, "FAIL") || as_after(line, "panic: "))
        return as_fail_at(r->source->error, &r->source->text, index,
                          "the benchmarks failed, so their results are incomplete");
    if (as_after(line, "Unit "))
        read_unit(r, as_after(line, "Unit "));
    else
        read_configuration(r, line);
    return PH_OK;
}

ph_status as_read_go(as_source *source)
{
    reader r = {source, json_object(), json_object()};
    ph_status status = PH_OK;
    for (size_t i = 0; i < source->text.line_count && status == PH_OK; i++)
        status = read_line(&r, i);
    json_decref(r.configuration);
    json_decref(r.higher_is_better);
    return status;
}
