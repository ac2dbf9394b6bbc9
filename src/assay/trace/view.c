#include "assay/trace/view.h"

#include "assay/record/encode.h"
#include "base/json.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MOST_PHASES = 40, MOST_STEPS = 1000, MOST_COUNTERS = 60 };

static const char *const FLAWS[AS_FLAW_COUNT] = {
    [AS_NEVER_ENDS] = "Spans that never end are left out",
    [AS_NEVER_BEGINS] = "End events with no beginning are left out",
    [AS_UNKNOWN_WORD] = "Unknown kinds and stages are ignored",
    [AS_CROSSES] = "Spans that overlap on one thread without nesting are taken as concurrent",
    [AS_UNKNOWN_ID] = "Dependencies on an unknown id are ignored",
    [AS_LOOSE_FLOW] = "Flows that do not lead from a span to a later one are ignored",
    [AS_BACKWARD_NEED] = "Dependencies on a span that ends later, as in a cycle, are ignored",
    [AS_CYCLE] = "Dependencies that close a cycle are ignored",
};

json_t *as_view_name(const as_trace *trace, uint32_t name)
{
    const char *text = as_trace_text(trace, name);
    size_t length = strnlen(text, AS_LONGEST_NAME);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    char *cut = as_format("%.*s%s", (int)length, text, text[length] ? "..." : "");
    json_t *value = ph_json_text(cut);
    free(cut);
    return value;
}

json_t *as_view_seconds(double seconds)
{
    return as_encode_number(round(seconds * 1e9) / 1e9);
}

typedef struct {
    uint32_t name;
    uint32_t place;
    double seconds;
} step;

static int longest_first(const void *left, const void *right)
{
    const step *a = left;
    const step *b = right;
    return a->seconds != b->seconds ? AS_ORDER(b->seconds, a->seconds)
                                    : AS_ORDER(a->place, b->place);
}

static int by_place(const void *left, const void *right)
{
    return AS_ORDER(((const step *)left)->place, ((const step *)right)->place);
}

/* A span that mostly holds other spans, or waits for them, is not itself a step of the path. */
static bool is_step(const as_trace *trace, const as_span *span, double critical)
{
    const bool holds_all = span->start == trace->start && span->end == trace->end;
    const bool is_passive = span->has_children || span->is_waiting || holds_all;
    return critical > (is_passive ? as_seconds_between(span->start, span->end) / 2 : 0);
}

static void view_path(json_t *view, const as_analysis *a)
{
    const as_trace *trace = a->graph.trace;
    double *critical = as_allocate(trace->spans.count, sizeof *critical);
    for (uint32_t i = 0; i < a->path.count; i++) {
        const as_piece *piece = &a->graph.pieces.at[a->path.at[i]];
        critical[piece->span] += as_own_seconds(piece);
    }
    AS_LIST(step) steps = {0};
    for (uint32_t i = 0; i < a->path.count; i++) {
        const as_piece *piece = &a->graph.pieces.at[a->path.at[i]];
        const as_span *span = &trace->spans.at[piece->span];
        if (as_own_seconds(piece) > 0 && is_step(trace, span, critical[piece->span])) {
            AS_APPEND(steps, (step){span->name, i, critical[piece->span]});
            critical[piece->span] = 0;
        }
    }
    json_object_set_new(view, "critical_path_spans", json_integer(steps.count));
    if (steps.count > MOST_STEPS) {
        AS_SORT(steps, longest_first);
        steps.count = MOST_STEPS;
        AS_SORT(steps, by_place);
    }
    json_t *names = json_array();
    for (uint32_t i = 0; i < steps.count; i++)
        json_array_append_new(names, as_view_name(trace, steps.at[i].name));
    json_object_set_new(view, "critical_path", names);
    free(steps.at);
    free(critical);
}

static json_t *view_total(const as_total *total)
{
    return json_pack("{sI so so so}", "count", (json_int_t)total->count, "work_seconds",
                     as_view_seconds(total->work), "waiting_seconds",
                     as_view_seconds(total->waiting), "critical_seconds",
                     as_view_seconds(total->critical));
}

static int most_critical_first(const void *left, const void *right, void *phases)
{
    const as_total *a = (const as_total *)phases + *(const uint32_t *)left;
    const as_total *b = (const as_total *)phases + *(const uint32_t *)right;
    if (a->critical != b->critical)
        return AS_ORDER(b->critical, a->critical);
    return a->work != b->work ? AS_ORDER(b->work, a->work) : AS_ORDER(a, b);
}

static void view_phases(json_t *view, const as_analysis *a)
{
    const as_trace *trace = a->graph.trace;
    uint32_t names[MOST_PHASES];
    const size_t count = as_rank_totals(names, MOST_PHASES, a->phases, trace->names.texts.count);
    qsort_r(names, count, sizeof *names, most_critical_first, a->phases);
    json_t *phases = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *phase =
            json_pack("{so so so}", "name", as_view_name(trace, names[i]), "covered_seconds",
                      as_view_seconds(a->phases[names[i]].covered), "estimated_gain_seconds",
                      as_view_seconds(as_estimate_gain(&a->graph, names[i])));
        json_object_update_new(phase, view_total(&a->phases[names[i]]));
        json_array_append_new(phases, phase);
    }
    json_int_t all = 0;
    for (uint32_t i = 0; i < trace->names.texts.count; i++)
        all += a->phases[i].count > 0;
    json_object_set_new(view, "phase_count", json_integer(all));
    json_object_set_new(view, "phases", phases);
}

static void view_kinds_and_stages(json_t *view, const as_analysis *a)
{
    json_t *kinds = json_object();
    for (size_t i = 0; i < AS_KIND_COUNT; i++) {
        if (a->kinds[i].count > 0)
            json_object_set_new(kinds, AS_KIND_NAMES[i], view_total(&a->kinds[i]));
    }
    json_t *stages = json_object();
    for (size_t i = AS_NO_STAGE + 1; i < AS_STAGE_COUNT; i++) {
        if (a->stages[i].count == 0)
            continue;
        json_t *stage = view_total(&a->stages[i]);
        json_object_set_new(stage, "covered_seconds", as_view_seconds(a->stages[i].covered));
        json_object_set_new(stages, AS_STAGE_NAMES[i], stage);
    }
    json_object_set_new(view, "kinds", kinds);
    json_object_set_new(view, "stages", stages);
}

static json_t *view_counters(const as_trace *trace)
{
    json_t *counters = json_array();
    for (uint32_t i = 0; i < trace->counters.count && i < MOST_COUNTERS; i++) {
        const as_trace_counter *counter = &trace->counters.at[i];
        json_array_append_new(counters,
                              json_pack("{so so so}", "phase", as_view_name(trace, counter->phase),
                                        "name", as_view_name(trace, counter->name),
                                        counter->is_peak ? "peak" : "total",
                                        as_encode_number(counter->value)));
    }
    return counters;
}

static json_t *view_warnings(const as_trace *trace)
{
    json_t *warnings = json_array();
    for (size_t i = 0; i < AS_FLAW_COUNT; i++) {
        if (trace->flaws[i].count == 0)
            continue;
        json_t *example = as_view_name(trace, trace->flaws[i].example);
        json_array_append_new(warnings, json_sprintf("%s: %s, the first at \"%s\".", FLAWS[i],
                                                     PH_COUNT(trace->flaws[i].count),
                                                     json_string_value(example)));
        json_decref(example);
    }
    return warnings;
}

static json_t *view_markers(const as_trace *trace)
{
    json_t *markers = json_array();
    for (const as_trace_tally *kind = trace->markers; kind < trace->markers + AS_MARKER_COUNT;
         kind++) {
        if (kind->count > 0)
            json_array_append_new(markers,
                                  json_pack("{so sI}", "first", as_view_name(trace, kind->example),
                                            "count", (json_int_t)kind->count));
    }
    return markers;
}

json_t *as_view_trace(const as_analysis *a)
{
    const as_graph *graph = &a->graph;
    const as_trace *trace = graph->trace;
    const char *basis = !graph->declared  ? "inferred"
                        : graph->inferred ? "partly inferred"
                                          : "declared";
    json_t *view = json_pack(
        "{sI so so so so ss sI sI}", "spans", (json_int_t)trace->spans.count, "observed_seconds",
        as_view_seconds(as_seconds_between(trace->start, trace->end)), "work_seconds",
        as_view_seconds(a->whole.work), "waiting_seconds", as_view_seconds(a->whole.waiting),
        "gap_seconds", as_view_seconds(a->gaps), "dependencies", basis, "declared_dependencies",
        (json_int_t)graph->declared, "inferred_dependencies", (json_int_t)graph->inferred);
    view_path(view, a);
    as_view_parallelism(view, a);
    view_phases(view, a);
    view_kinds_and_stages(view, a);
    json_object_set_new(view, "markers", view_markers(trace));
    json_object_update_new(
        view, json_pack("{sI so so so so so so so}", "workers", (json_int_t)a->worker_count,
                        "imbalance", as_encode_number(a->imbalance), "proof_bytes",
                        as_encode_number(trace->proof_bytes), "public_bytes",
                        as_encode_number(trace->public_bytes), "resident_bytes",
                        as_encode_number(trace->resident_bytes), "counters", view_counters(trace),
                        "warnings", view_warnings(trace), "timeline", as_view_timeline(a)));
    return view;
}
