#include "assay/trace/analysis.h"

#include <math.h>
#include <string.h>

enum { TOTALS_OF_A_SPAN = 5 };

/* Every total that the span counts towards. */
static void list_totals(as_total *totals[TOTALS_OF_A_SPAN], as_analysis *a, const as_span *span)
{
    totals[0] = &a->phases[span->name];
    totals[1] = &a->tracks[span->track];
    totals[2] = &a->kinds[span->kind];
    totals[3] = &a->stages[span->stage];
    totals[4] = &a->whole;
}

static void add_own_times(as_analysis *a)
{
    as_total *totals[TOTALS_OF_A_SPAN];
    for (uint32_t i = 0; i < a->graph.pieces.count; i++) {
        const as_piece *piece = &a->graph.pieces.at[i];
        const as_span *span = as_span_of(&a->graph, i);
        const as_ticks working_from = span->is_waiting ? piece->end : as_released_at(piece);
        list_totals(totals, a, span);
        for (size_t j = 0; j < TOTALS_OF_A_SPAN; j++) {
            totals[j]->waiting += as_seconds_between(piece->start, working_from);
            totals[j]->work += as_seconds_between(working_from, piece->end);
        }
    }
    for (uint32_t i = 0; i < a->path.count; i++) {
        const as_piece *piece = &a->graph.pieces.at[a->path.at[i]];
        list_totals(totals, a, as_span_of(&a->graph, a->path.at[i]));
        for (size_t j = 0; j < TOTALS_OF_A_SPAN; j++)
            totals[j]->critical += as_own_seconds(piece);
        a->gaps += as_seconds_between(piece->ready, as_released_at(piece));
    }
}

/* Seconds that a span adds to what earlier ones cover. Spans must come in order of their starts. */
static double extend(as_ticks *reached, const as_span *span)
{
    const as_ticks from = span->start > *reached ? span->start : *reached;
    *reached = span->end > from ? span->end : from;
    return as_seconds_between(from, *reached);
}

static int by_start(const void *left, const void *right)
{
    return AS_ORDER(((const as_span *)left)->start, ((const as_span *)right)->start);
}

static void add_covered_times(as_analysis *a, const as_trace *trace)
{
    const uint32_t own = trace->spans.count;
    const uint32_t count = own + trace->labels.count;
    as_span *spans = as_allocate(count, sizeof *spans);
    for (uint32_t i = 0; i < count; i++)
        spans[i] = i < own ? trace->spans.at[i] : trace->labels.at[i - own];
    as_sort(spans, count, sizeof *spans, by_start);
    const size_t keys = AS_STAGE_COUNT + (size_t)trace->names.texts.count;
    as_ticks *reached = as_allocate(keys, sizeof *reached); /* By stage, then by name. */
    for (size_t i = 0; i < keys; i++)
        reached[i] = INT64_MIN;
    for (const as_span *span = spans; span < spans + count; span++) {
        as_total *totals[TOTALS_OF_A_SPAN];
        list_totals(totals, a, span);
        /* A label counts only towards its phase, which is the first total. */
        for (size_t j = 0; j < (span->marker ? 1 : TOTALS_OF_A_SPAN); j++) {
            totals[j]->count++;
            totals[j]->summed += as_seconds_between(span->start, span->end);
        }
        a->stages[span->stage].covered += extend(&reached[span->stage], span);
        a->phases[span->name].covered += extend(&reached[AS_STAGE_COUNT + span->name], span);
    }
    free(reached);
    free(spans);
}

/* The time in the worker spans of the lane that starts at `*next`, less the waits inside them. NaN
 * if it has none. `*next` moves on to the next lane. */
static double weigh_worker(const as_trace *trace, uint32_t *next)
{
    const as_span *spans = trace->spans.at;
    const uint32_t lane = spans[*next].lane;
    as_ticks worked = trace->start;
    as_ticks waited = trace->start;
    double busy = NAN;
    for (; *next < trace->spans.count && spans[*next].lane == lane; ++*next) {
        const as_span *span = &spans[*next];
        if (span->stage == AS_STAGE_WORKER)
            busy = fmax(busy, 0) + extend(&worked, span);
        else if (span->is_waiting && span->end <= worked)
            busy -= extend(&waited, span);
    }
    return busy;
}

static void weigh_workers(as_analysis *a, const as_trace *trace)
{
    double busiest = 0;
    double total = 0;
    for (uint32_t next = 0; next < trace->spans.count;) {
        const double busy = weigh_worker(trace, &next);
        if (isnan(busy))
            continue;
        a->worker_count++;
        total += busy;
        busiest = fmax(busiest, busy);
    }
    a->imbalance = total > 0 ? fmax(0, busiest * (double)a->worker_count / total - 1) : NAN;
}

as_analysis as_analyse_trace(as_trace *trace)
{
    as_analysis a = {.graph = as_build_graph(trace),
                     .phases = as_allocate(trace->names.texts.count, sizeof *a.phases),
                     .tracks = as_allocate(trace->track_count, sizeof *a.tracks)};
    a.path = as_find_path(&a.graph);
    add_own_times(&a);
    add_covered_times(&a, trace);
    weigh_workers(&a, trace);
    return a;
}

void as_analysis_free(as_analysis *a)
{
    as_graph_free(&a->graph);
    free(a->path.at);
    free(a->phases);
    free(a->tracks);
    *a = (as_analysis){0};
}

/* A phase matters for being long, for being much work, or for being on the path. */
static double weight_of(const as_total *total)
{
    return total->covered / 2 + total->work + total->critical;
}

size_t as_rank_totals(uint32_t *ranked, size_t most, const as_total *totals, uint32_t count)
{
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t place = kept;
        while (totals[i].count > 0 && place > 0 &&
               weight_of(&totals[i]) > weight_of(&totals[ranked[place - 1]]))
            place--;
        if (totals[i].count == 0 || place == most)
            continue;
        kept += kept < most;
        memmove(&ranked[place + 1], &ranked[place], (kept - 1 - place) * sizeof *ranked);
        ranked[place] = i;
    }
    return kept;
}
