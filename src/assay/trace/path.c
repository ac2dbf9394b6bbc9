#include "assay/trace/path.h"

as_path as_find_path(const as_graph *graph)
{
    const as_piece *pieces = graph->pieces.at;
    uint32_t last = AS_NONE;
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        if (last == AS_NONE || pieces[graph->order[i]].end >= pieces[last].end)
            last = graph->order[i];
    }
    as_path path = {0};
    for (uint32_t piece = last; piece != AS_NONE; piece = pieces[piece].cause)
        AS_APPEND(path, piece);
    for (uint32_t i = 0; i < path.count / 2; i++) {
        const uint32_t piece = path.at[i];
        path.at[i] = path.at[path.count - 1 - i];
        path.at[path.count - 1 - i] = piece;
    }
    return path;
}

double as_estimate_gain(const as_graph *graph, uint32_t name)
{
    const as_trace *trace = graph->trace;
    bool *is_free = as_allocate(trace->spans.count, sizeof *is_free);
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        const as_span *span = &trace->spans.at[i];
        is_free[i] = span->name == name || (span->parent != AS_NONE && is_free[span->parent]);
    }
    as_ticks *ends = as_allocate(graph->pieces.count, sizeof *ends);
    as_ticks last = trace->start;
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        const uint32_t index = graph->order[i];
        const as_piece *piece = &graph->pieces.at[index];
        as_ticks ready = trace->start;
        for (uint32_t j = graph->first_edge[index]; j < graph->first_edge[index + 1]; j++) {
            const as_edge *edge = &graph->edges.at[j];
            if (edge->basis != AS_DROPPED && ends[edge->from] > ready)
                ready = ends[edge->from];
        }
        const as_ticks end = is_free[piece->span] ? as_released_at(piece) : piece->end;
        ends[index] = ready + (end - piece->ready);
        last = ends[index] > last ? ends[index] : last;
    }
    free(is_free);
    free(ends);
    return as_seconds_between(last, trace->end);
}
