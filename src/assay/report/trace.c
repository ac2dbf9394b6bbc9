#include "assay/report/trace.h"

#include "assay/support/alloc.h"
#include "assay/support/fields.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 40, MOST_STEPS_SHOWN = 24 };

as_shown as_show_name(const char *name)
{
    size_t length = strnlen(name, NAME_BYTES);
    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    as_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)length, name, name[length] ? "..." : "");
    return shown;
}

static as_shown seconds_in(const json_t *object, const char *key)
{
    return as_show(as_number_in(object, key), AS_SECONDS);
}

static as_shown count_in(const json_t *object, const char *key)
{
    return as_show(as_number_in(object, key), "");
}

/* A time, with its share of the observed one. */
static as_shown share_in(const json_t *view, const json_t *object, const char *key)
{
    const double share = as_number_in(object, key) / as_number_in(view, "observed_seconds");
    as_shown shown = seconds_in(object, key);
    const size_t length = strlen(shown.text);
    if (share > 0 && share < INFINITY)
        snprintf(shown.text + length, sizeof shown.text - length, " (%.1f%%)", 100 * share);
    return shown;
}

/* Neighbours of one name are given once, with their number. To free(). */
static char *describe_path(const json_t *view)
{
    const json_t *names = json_object_get(view, "critical_path");
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    size_t done = 0;
    for (size_t shown = 0; shown < MOST_STEPS_SHOWN && as_list_text(names, done); shown++) {
        const size_t first = done;
        while (as_list_text(names, done) &&
               strcmp(as_list_text(names, done), as_list_text(names, first)) == 0)
            done++;
        fprintf(out, "%s%s", first > 0 ? " > " : "", as_show_name(as_list_text(names, first)).text);
        if (done - first > 1)
            fprintf(out, " (%s times)", as_show((double)(done - first), "").text);
    }
    const double rest = as_number_in(view, "critical_path_spans") - (double)done;
    if (rest > 0)
        fprintf(out, ", and %s more spans", as_show(rest, "").text);
    if (done == 0)
        fputs("no span has a part in it", out);
    fclose(out);
    return as_must(text);
}

static void add_markers(as_document *document, const json_t *view)
{
    const json_t *markers = json_object_get(view, "markers");
    if (json_array_size(markers) == 0)
        return;
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    for (size_t i = 0; i < json_array_size(markers); i++) {
        const json_t *marker = json_array_get(markers, i);
        const double others = as_number_in(marker, "count") - 1;
        fprintf(out, "%s\"%s\"", i > 0 ? "; " : "", as_show_name(as_text_in(marker, "first")).text);
        if (others > 0)
            fprintf(out, " and %s more of its kind", as_show(others, "").text);
    }
    fclose(out);
    as_add_block(document, AS_TEXT,
                 "Left out of the work and the path, as the profiler's own markers: %s.",
                 (char *)as_must(text));
    free(text);
}

void as_add_trace_path(as_document *document, const json_t *view)
{
    char *path = describe_path(view);
    const bool is_whole = !(as_number_in(view, "critical_path_spans") >
                            (double)json_array_size(json_object_get(view, "critical_path")));
    as_add_block(document, AS_TEXT, "Critical path%s: %s.",
                 is_whole ? "" : ", by its longest spans", path);
    free(path);
    add_markers(document, view);
    const char *basis = as_text_in(view, "dependencies");
    if (strcmp(basis, "declared") == 0)
        as_add_block(document, AS_TEXT,
                     "Dependencies are declared (%s), and each thread keeps its order.",
                     count_in(view, "declared_dependencies").text);
    else if (strcmp(basis, "inferred") == 0)
        as_add_block(document, AS_TEXT,
                     "Dependencies are inferred from the order and times of spans, as the trace "
                     "declares none.");
    else
        as_add_block(
            document, AS_TEXT,
            "Dependencies are partly inferred: %s declared, and %s from the times at which "
            "threads start or resume.",
            count_in(view, "declared_dependencies").text,
            count_in(view, "inferred_dependencies").text);
}

static void add_busiest_stage(as_document *document, const json_t *view)
{
    const json_t *stage = json_object_get(view, "busiest_stage");
    const double threads = as_number_in(stage, "threads");
    if (isnan(threads))
        return;
    if (as_number_in(view, "tracks") == 1) {
        as_add_block(document, AS_TEXT,
                     "All spans are on one thread, so no stage is saturated "
                     "ahead of another, and nothing overlaps.");
        return;
    }
    as_add_block(document, AS_TEXT, "%s %s: its %s thread%s for %s of the time.",
                 json_is_true(json_object_get(stage, "saturated"))
                     ? "The saturated stage is"
                     : "No stage is saturated. The busiest is",
                 as_show_name(as_text_in(stage, "name")).text, as_show(threads, "").text,
                 threads == 1 ? " works" : "s work",
                 as_show_percent(as_number_in(stage, "utilisation")).text);
}

void as_add_trace_totals(as_document *document, const json_t *view)
{
    const double parallelism =
        as_number_in(view, "work_seconds") / as_number_in(view, "observed_seconds");
    AS_ROW(document, "Time", "Value", "Evidence");
    AS_ROW(document, "observed, first start to last end", seconds_in(view, "observed_seconds").text,
           "measured");
    AS_ROW(document, "additive model: the accumulated work", seconds_in(view, "work_seconds").text,
           "estimated");
    AS_ROW(document, "overlap: two or more at work", share_in(view, view, "overlap_seconds").text,
           "measured");
    AS_ROW(document, "idle or untraced on the path", share_in(view, view, "gap_seconds").text,
           "measured");
    if (as_number_in(view, "tracks") > 1 && isfinite(parallelism))
        as_add_block(document, AS_TEXT, "Parallelism is %.2f on average, and %s at most.",
                     parallelism, count_in(view, "most_at_once").text);
    add_busiest_stage(document, view);
}

static const json_t *phase_with_most(const json_t *phases, const char *key)
{
    const json_t *most = json_array_get(phases, 0);
    for (size_t i = 1; i < json_array_size(phases); i++) {
        if (as_number_in(json_array_get(phases, i), key) > as_number_in(most, key))
            most = json_array_get(phases, i);
    }
    return most;
}

void as_add_trace_phases(as_document *document, const json_t *view, size_t most)
{
    const json_t *phases = json_object_get(view, "phases");
    const size_t count = json_array_size(phases) < most ? json_array_size(phases) : most;
    AS_ROW(document, "Phase", "Count", "Open", "Own work", "On the path", "Most gain (estimated)");
    for (size_t i = 0; i < count; i++) {
        const json_t *phase = json_array_get(phases, i);
        AS_ROW(document, as_show_name(as_text_in(phase, "name")).text,
               count_in(phase, "count").text, seconds_in(phase, "covered_seconds").text,
               seconds_in(phase, "work_seconds").text,
               share_in(view, phase, "critical_seconds").text,
               share_in(view, phase, "estimated_gain_seconds").text);
    }
    as_add_block(document, AS_TEXT,
                 "The gain is from a replay in which the phase, and all inside it, takes no time.");
    if (as_number_in(view, "phase_count") > (double)count)
        as_add_block(document, AS_TEXT, "These are %zu of %s phases.", count,
                     count_in(view, "phase_count").text);
    const json_t *largest = phase_with_most(phases, "work_seconds");
    if (as_number_in(largest, "critical_seconds") == 0 && as_number_in(largest, "work_seconds") > 0)
        as_add_block(document, AS_TEXT,
                     "The phase with the most work, %s, is off the critical path.",
                     as_show_name(as_text_in(largest, "name")).text);
}

void as_add_trace_kinds(as_document *document, const json_t *view)
{
    json_t *kinds = json_object_get(view, "kinds");
    if (json_object_size(kinds) <= (json_object_get(kinds, "unspecified") ? 1 : 0))
        return;
    as_add_block(document, AS_TEXT, "Own time by kind:");
    AS_ROW(document, "Kind", "Count", "Work", "Waiting", "On the path");
    const char *name = NULL;
    const json_t *kind = NULL;
    json_object_foreach (kinds, name, kind)
        AS_ROW(document, name, count_in(kind, "count").text, seconds_in(kind, "work_seconds").text,
               seconds_in(kind, "waiting_seconds").text,
               share_in(view, kind, "critical_seconds").text);
}

void as_add_trace_counters(as_document *document, const json_t *view)
{
    const json_t *counters = json_object_get(view, "counters");
    if (json_array_size(counters) == 0)
        return;
    as_add_block(document, AS_TEXT, "Counters:");
    AS_ROW(document, "Phase", "Counter", "Total", "Peak");
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const json_t *counter = json_array_get(counters, i);
        const bool is_peak = json_object_get(counter, "peak") != NULL;
        const as_shown value = count_in(counter, is_peak ? "peak" : "total");
        AS_ROW(document, as_show_name(as_text_in(counter, "phase")).text,
               as_show_name(as_text_in(counter, "name")).text, is_peak ? "" : value.text,
               is_peak ? value.text : "");
    }
}

void as_add_trace_warnings(as_document *document, const json_t *view, const char *subject)
{
    const json_t *warnings = json_object_get(view, "warnings");
    for (size_t i = 0; as_list_text(warnings, i); i++)
        as_add_block(document, AS_TEXT, "Warning on the %s's spans. %s", subject,
                     as_list_text(warnings, i));
}
