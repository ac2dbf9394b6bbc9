#include "assay/trace/view.h"

#include <math.h>

/* Threads that work for this share of the time have little left to give. */
#define SATURATED_SHARE 0.85

static int by_time(const void *left, const void *right)
{
    return AS_ORDER(*(const as_ticks *)left, *(const as_ticks *)right);
}

static double work_in(const as_graph *graph, uint32_t piece)
{
    return as_span_of(graph, piece)->is_waiting ? 0 : as_own_seconds(&graph->pieces.at[piece]);
}

static void view_overlap(json_t *view, const as_graph *graph)
{
    as_ticks *starts = as_allocate(graph->pieces.count, sizeof *starts);
    as_ticks *ends = as_allocate(graph->pieces.count, sizeof *ends);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        starts[count] = as_released_at(&graph->pieces.at[i]);
        ends[count] = graph->pieces.at[i].end;
        count += work_in(graph, i) > 0;
    }
    as_sort(starts, count, sizeof *starts, by_time);
    as_sort(ends, count, sizeof *ends, by_time);
    as_ticks busy = 0;
    as_ticks overlap = 0;
    as_ticks now = graph->trace->start;
    uint32_t most = 0;
    for (uint32_t started = 0, ended = 0; ended < count;) {
        const uint32_t open = started - ended;
        const bool starts_next = started < count && starts[started] < ends[ended];
        const as_ticks next = starts_next ? starts[started++] : ends[ended++];
        busy += open > 0 ? next - now : 0;
        overlap += open > 1 ? next - now : 0;
        most = open > most ? open : most;
        now = next;
    }
    json_object_set_new(view, "busy_seconds", as_view_seconds(as_seconds_between(0, busy)));
    json_object_set_new(view, "overlap_seconds", as_view_seconds(as_seconds_between(0, overlap)));
    json_object_set_new(view, "most_at_once", json_integer(most));
    free(starts);
    free(ends);
}

/* The phase with the most work on the track that starts at `*next`, which moves on to the next
 * track. `work` has a zero for each name, before and after. */
static uint32_t find_main_phase(const as_graph *graph, uint32_t *next, double *work)
{
    const uint32_t first = *next;
    uint32_t largest = as_span_of(graph, first)->name;
    do {
        const uint32_t name = as_span_of(graph, *next)->name;
        work[name] += work_in(graph, *next);
        largest = work[name] > work[largest] ? name : largest;
    } while (++*next < graph->pieces.count && as_follows_on_track(graph, *next));
    for (uint32_t i = first; i < *next; i++)
        work[as_span_of(graph, i)->name] = 0;
    return largest;
}

/* A stage of a pipeline is the threads that spend most of their work on the same phase. */
static json_t *view_busiest_stage(const as_analysis *a)
{
    const as_trace *trace = a->graph.trace;
    const uint32_t name_count = trace->names.texts.count;
    double *scratch = as_allocate(name_count, sizeof *scratch);
    as_total *stages = as_allocate(name_count, sizeof *stages);
    for (uint32_t piece = 0; piece < a->graph.pieces.count;) {
        const double work = a->tracks[as_span_of(&a->graph, piece)->track].work;
        as_total *stage = &stages[find_main_phase(&a->graph, &piece, scratch)];
        stage->count += work > 0;
        stage->work += work;
    }
    uint32_t busiest = AS_NONE;
    double most = 0;
    for (uint32_t i = 0; i < name_count; i++) {
        if (stages[i].count > 0 && stages[i].work / (double)stages[i].count > most) {
            most = stages[i].work / (double)stages[i].count;
            busiest = i;
        }
    }
    json_t *view = json_null();
    if (busiest != AS_NONE) {
        const double share = fmin(1, most / as_seconds_between(trace->start, trace->end));
        view = json_pack("{so sI sf sb}", "name", as_view_name(trace, busiest), "threads",
                         (json_int_t)stages[busiest].count, "utilisation", share, "saturated",
                         share >= SATURATED_SHARE);
    }
    free(scratch);
    free(stages);
    return view;
}

void as_view_parallelism(json_t *view, const as_analysis *a)
{
    json_int_t tracks = 0;
    for (uint32_t i = 0; i < a->graph.trace->track_count; i++)
        tracks += a->tracks[i].count > 0;
    json_object_set_new(view, "tracks", json_integer(tracks));
    view_overlap(view, &a->graph);
    json_object_set_new(view, "busiest_stage", view_busiest_stage(a));
}
