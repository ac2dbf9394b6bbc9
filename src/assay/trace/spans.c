#include "assay/trace/spans.h"

const char *const AS_KIND_NAMES[AS_KIND_COUNT] = {
    "unspecified", "arithmetic", "copy", "memory", "transfer", "synchronisation", "queue"};

const char *const AS_STAGE_NAMES[AS_STAGE_COUNT] = {"",
                                                    "preparation",
                                                    "loading",
                                                    "conversion",
                                                    "transfer",
                                                    "device",
                                                    "launch",
                                                    "return",
                                                    "resident",
                                                    "witness",
                                                    "proving",
                                                    "aggregation",
                                                    "verification",
                                                    "coordinator",
                                                    "partitioning",
                                                    "communication",
                                                    "collection",
                                                    "worker"};

void as_trace_free(as_trace *trace)
{
    as_names_free(&trace->names);
    free(trace->spans.at);
    free(trace->labels.at);
    free(trace->lanes.at);
    free(trace->process_titles.at);
    free(trace->needs.at);
    free(trace->flows.at);
    free(trace->counters.at);
    *trace = (as_trace){0};
}

void as_note_flaw(as_trace *trace, as_flaw flaw, uint32_t example)
{
    if (trace->flaws[flaw].count++ == 0)
        trace->flaws[flaw].example = example;
}

/* Of two spans with the same times, the one that closed later is the parent. */
static int outer_first(const void *left, const void *right)
{
    const as_span *a = left;
    const as_span *b = right;
    if (a->lane != b->lane)
        return AS_ORDER(a->lane, b->lane);
    if (a->start != b->start)
        return AS_ORDER(a->start, b->start);
    return a->end != b->end ? AS_ORDER(b->end, a->end) : AS_ORDER(b->closed, a->closed);
}

/* Whether `outer`, which starts no later, is over when `span` starts. Where they cross by no more
 * than rounding, one is trimmed, so that they nest or follow each other. */
static bool ends_before(as_span *outer, as_span *span)
{
    const as_ticks inside = outer->end - span->start;
    const as_ticks beyond = span->end - outer->end;
    if (inside > 0 && beyond > 0) {
        if (beyond <= AS_ROUNDING_TICKS && beyond <= inside)
            span->end = outer->end;
        else if (inside <= AS_ROUNDING_TICKS)
            outer->end = span->start;
    }
    return outer->end <= span->start;
}

void as_nest_spans(as_trace *trace)
{
    AS_SORT(trace->spans, outer_first);
    as_span *spans = trace->spans.at;
    trace->track_count = trace->lanes.count;
    uint32_t open = AS_NONE;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        as_span *span = &spans[i];
        while (open != AS_NONE &&
               (spans[open].lane != span->lane || ends_before(&spans[open], span)))
            open = spans[open].parent;
        const bool crosses = open != AS_NONE && span->end > spans[open].end;
        span->track = crosses ? trace->track_count++ : span->lane;
        span->parent = crosses ? AS_NONE : open;
        if (span->parent != AS_NONE)
            spans[open].has_children = true;
        if (crosses)
            as_note_flaw(trace, AS_CROSSES, span->name);
        else
            open = i;
        if (i == 0 || span->start < trace->start)
            trace->start = span->start;
        if (i == 0 || span->end > trace->end)
            trace->end = span->end;
    }
}

const as_span *as_innermost_span(const as_trace *trace, double seconds)
{
    const as_span *found = NULL;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        const as_span *span = &trace->spans.at[i];
        if (as_seconds_between(trace->start, span->start) <= seconds &&
            seconds <= as_seconds_between(trace->start, span->end) &&
            (!found || span->end - span->start < found->end - found->start))
            found = span;
    }
    return found;
}
