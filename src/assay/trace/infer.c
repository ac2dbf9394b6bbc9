/* Guesses what a track was waiting for, where the trace does not say: the work that other tracks
 * finished in the meantime. */
#include "assay/trace/graph.h"

/* An outer span that others' work fills to this share is taken to be waiting for it. */
#define DELEGATED_SHARE (2.0 / 3)

/* Every wait looks at the last few pieces to end in it, and all share some more, which keeps many
 * threads with many waits from taking quadratic time. */
enum { FEWEST_LOOKS = 8, SHARED_LOOKS = 1 << 22 };

typedef struct {
    as_ticks end;
    uint32_t piece;
    uint32_t track;
} finish;

/* The piece was held up from `start` to `end`. */
typedef struct {
    as_ticks start;
    as_ticks end;
    uint32_t piece;
} stall;

typedef struct {
    as_graph *graph;
    AS_LIST(finish) finishes; /* Of all work, in order. */
    AS_LIST(stall) stalls;
    uint32_t outer; /* The span that holds all others, or AS_NONE. */
} inference;

static int by_end(const void *left, const void *right)
{
    const finish *a = left;
    const finish *b = right;
    return a->end != b->end ? AS_ORDER(a->end, b->end) : AS_ORDER(a->piece, b->piece);
}

static uint32_t finished_by(const inference *in, as_ticks time)
{
    uint32_t low = 0;
    for (uint32_t high = in->finishes.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (in->finishes.at[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A span with a namesake on another track is one of several workers, however long it is. */
static uint32_t find_outer_span(const as_trace *trace)
{
    const as_span *spans = trace->spans.at;
    uint32_t outer = 0;
    while (outer < trace->spans.count &&
           (spans[outer].start > trace->start || spans[outer].end < trace->end))
        outer++;
    if (outer == trace->spans.count)
        return AS_NONE;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        if (spans[i].name == spans[outer].name && spans[i].track != spans[outer].track)
            return AS_NONE;
    }
    return outer;
}

/* Whether the piece is the own time of the outer span, or of a parent within it, and work that
 * other tracks finish fills most of it. */
static bool is_delegated(const inference *in, uint32_t index)
{
    const as_piece *piece = &in->graph->pieces.at[index];
    const as_span *span = as_span_of(in->graph, index);
    if (in->outer == AS_NONE || span->track != in->graph->trace->spans.at[in->outer].track ||
        span->kind || span->stage == AS_STAGE_WORKER ||
        !(span->has_children || piece->span == in->outer))
        return false;
    as_ticks filled = 0;
    as_ticks reached = piece->end;
    for (uint32_t i = finished_by(in, piece->end);
         i-- > 0 && in->finishes.at[i].end > piece->start;) {
        const as_piece *other = &in->graph->pieces.at[in->finishes.at[i].piece];
        const as_ticks start = other->start > piece->start ? other->start : piece->start;
        if (in->finishes.at[i].track == span->track || start >= reached)
            continue;
        filled += (other->end < reached ? other->end : reached) - start;
        reached = start;
    }
    return (double)filled >= DELEGATED_SHARE * (double)(piece->end - piece->start);
}

/* A pause on a track is put down to other work only if that work lasted through most of it. */
static void note_late_start(inference *in, uint32_t index)
{
    const as_ticks start = in->graph->pieces.at[index].start;
    const bool follows = as_follows_on_track(in->graph, index);
    const as_ticks idle_from =
        follows ? in->graph->pieces.at[index - 1].end : in->graph->trace->start;
    if (start - idle_from <= (follows ? AS_ROUNDING_TICKS : 0))
        return;
    const uint32_t count = finished_by(in, start);
    const as_ticks last = count > 0 ? in->finishes.at[count - 1].end : idle_from;
    if (last > idle_from && (!follows || last - idle_from >= start - last))
        AS_APPEND(in->stalls, (stall){idle_from, start, index});
}

static void find_stalls(inference *in)
{
    const as_graph *graph = in->graph;
    bool *is_declared = as_allocate(graph->pieces.count, sizeof *is_declared);
    for (uint32_t i = 0; i < graph->edges.count; i++)
        is_declared[graph->edges.at[i].to] = true;
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        const as_piece *piece = &graph->pieces.at[i];
        if (is_declared[i])
            continue;
        note_late_start(in, i);
        if (piece->end > piece->start && (as_span_of(graph, i)->is_waiting || is_delegated(in, i)))
            AS_APPEND(in->stalls, (stall){piece->start, piece->end, i});
    }
    free(is_declared);
}

/* Each stall needs the last work that every other track finished during it. */
static void explain_stalls(inference *in)
{
    as_graph *graph = in->graph;
    uint32_t *needed_by = as_allocate(graph->trace->track_count, sizeof *needed_by);
    for (uint32_t s = 0; s < in->stalls.count; s++) {
        const stall *held = &in->stalls.at[s];
        const uint32_t edges_before = graph->edges.count;
        uint32_t looks = FEWEST_LOOKS + SHARED_LOOKS / in->stalls.count;
        needed_by[as_span_of(graph, held->piece)->track] = s + 1;
        for (uint32_t i = finished_by(in, held->end);
             i-- > 0 && looks-- > 0 && in->finishes.at[i].end > held->start;) {
            const finish *done = &in->finishes.at[i];
            if (needed_by[done->track] != s + 1)
                AS_APPEND(graph->edges, (as_edge){done->piece, held->piece, AS_INFERRED});
            needed_by[done->track] = s + 1;
        }
        graph->inferred += graph->edges.count > edges_before;
    }
    free(needed_by);
}

void as_infer_edges(as_graph *graph)
{
    inference in = {.graph = graph, .outer = find_outer_span(graph->trace)};
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        const as_piece *piece = &graph->pieces.at[i];
        if (piece->end > piece->start && !as_span_of(graph, i)->is_waiting)
            AS_APPEND(in.finishes, (finish){piece->end, i, as_span_of(graph, i)->track});
    }
    AS_SORT(in.finishes, by_end);
    if (in.finishes.at)
        find_stalls(&in);
    explain_stalls(&in);
    free(in.finishes.at);
    free(in.stalls.at);
}
