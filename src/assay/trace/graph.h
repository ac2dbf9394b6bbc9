/* A trace as a graph. Its nodes are pieces: stretches in which one span is the innermost on its
 * track. Pieces of a track never overlap, so their times may be added, which those of spans may
 * not. */
#ifndef AS_TRACE_GRAPH_H
#define AS_TRACE_GRAPH_H

#include "assay/trace/spans.h"

typedef struct {
    as_ticks start;
    as_ticks end;
    as_ticks ready; /* When the last piece that it needs ended, or else the trace's start. */
    uint32_t span;
    uint32_t cause; /* That piece, or AS_NONE. */
} as_piece;

/* Of causes that end together, the later in this list is believed. */
typedef enum { AS_DROPPED, AS_INFERRED, AS_TRACK_ORDER, AS_DECLARED } as_edge_basis;

typedef struct {
    uint32_t from;
    uint32_t to;
    as_edge_basis basis;
} as_edge;

typedef struct {
    const as_trace *trace;
    AS_LIST(as_piece) pieces; /* Those of a track are together, and in order. */
    AS_LIST(as_edge) edges;   /* In order of `to`. */
    uint32_t *first_edge;     /* For each piece, and one more. */
    uint32_t *order;          /* The pieces, each after all that it needs. */
    size_t declared;          /* Dependencies. */
    size_t inferred;          /* Starts and waits whose cause was guessed from the times. */
} as_graph;

/* It borrows the trace, and notes flaws there. */
as_graph as_build_graph(as_trace *trace);
void as_graph_free(as_graph *graph);

static inline const as_span *as_span_of(const as_graph *graph, uint32_t piece)
{
    return &graph->trace->spans.at[graph->pieces.at[piece].span];
}

/* Until then the piece was waiting for another. */
static inline as_ticks as_released_at(const as_piece *piece)
{
    return piece->ready > piece->start ? piece->ready : piece->start;
}

/* The time from its release to its end. */
static inline double as_own_seconds(const as_piece *piece)
{
    return as_seconds_between(as_released_at(piece), piece->end);
}

/* Whether the piece before it in the list is before it on its track. */
static inline bool as_follows_on_track(const as_graph *graph, uint32_t piece)
{
    return piece > 0 && as_span_of(graph, piece - 1)->track == as_span_of(graph, piece)->track;
}

/* infer.c: adds edges for the starts and waits that have no declared one. */
void as_infer_edges(as_graph *graph);

#endif
