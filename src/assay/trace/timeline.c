#include "assay/trace/view.h"

/* Pieces too short to see share a bar, so a row has at most about twice as many bars as columns. */
enum { MOST_TRACKS = 12, COLUMNS = 200 };

typedef struct {
    const as_trace *trace;
    json_t *bars;
    /* The bar being gathered. It takes the name of its longest piece. */
    size_t count;
    as_ticks start;
    as_ticks end;
    as_ticks longest;
    const as_span *span;
    bool is_waiting;
    bool is_critical;
} row;

static void finish_bar(row *r)
{
    if (!r->span)
        return;
    const as_ticks origin = r->trace->start;
    json_array_append_new(
        r->bars, json_pack("[ooosbI]", as_view_seconds(as_seconds_between(origin, r->start)),
                           as_view_seconds(as_seconds_between(origin, r->end)),
                           as_view_name(r->trace, r->span->name),
                           r->is_waiting ? "waiting" : AS_KIND_NAMES[r->span->kind], r->is_critical,
                           (json_int_t)r->count));
    *r = (row){.trace = r->trace, .bars = r->bars};
}

static void add_stretch(row *r, const as_span *span, as_ticks start, as_ticks end, bool is_waiting,
                        bool is_critical)
{
    if (end == start)
        return;
    if (r->count > 0 && end - r->start > (r->trace->end - r->trace->start) / COLUMNS)
        finish_bar(r);
    if (r->count++ == 0)
        r->start = start;
    r->end = end;
    if (end - start > r->longest) {
        r->longest = end - start;
        r->span = span;
        r->is_waiting = is_waiting;
        r->is_critical = is_critical;
    }
}

static json_t *finish_row(row *r, json_t *title)
{
    finish_bar(r);
    return json_pack("{so so}", "name", title, "bars", r->bars);
}

static json_t *view_path_row(const as_analysis *a)
{
    row r = {.trace = a->graph.trace, .bars = json_array()};
    for (uint32_t i = 0; i < a->path.count; i++) {
        const as_piece *piece = &a->graph.pieces.at[a->path.at[i]];
        const as_span *span = as_span_of(&a->graph, a->path.at[i]);
        add_stretch(&r, span, as_released_at(piece), piece->end, span->is_waiting, true);
    }
    return finish_row(&r, json_string("critical path"));
}

static json_t *view_track_row(const as_analysis *a, uint32_t first, const bool *is_critical)
{
    const as_graph *graph = &a->graph;
    row r = {.trace = graph->trace, .bars = json_array()};
    uint32_t i = first;
    do {
        const as_piece *piece = &graph->pieces.at[i];
        const as_span *span = as_span_of(graph, i);
        add_stretch(&r, span, piece->start, as_released_at(piece), true, false);
        add_stretch(&r, span, as_released_at(piece), piece->end, span->is_waiting, is_critical[i]);
    } while (++i < graph->pieces.count && as_follows_on_track(graph, i));
    const as_lane *lane = &graph->trace->lanes.at[as_span_of(graph, first)->lane];
    return finish_row(&r, as_view_name(graph->trace, lane->title));
}

json_t *as_view_timeline(const as_analysis *a)
{
    const as_graph *graph = &a->graph;
    uint32_t ranked[MOST_TRACKS];
    const size_t count = as_rank_totals(ranked, MOST_TRACKS, a->tracks, graph->trace->track_count);
    bool *is_shown = as_allocate(graph->trace->track_count, sizeof *is_shown);
    for (size_t i = 0; i < count; i++)
        is_shown[ranked[i]] = true;
    bool *is_critical = as_allocate(graph->pieces.count, sizeof *is_critical);
    for (uint32_t i = 0; i < a->path.count; i++)
        is_critical[a->path.at[i]] = true;
    json_t *rows = json_pack("[o]", view_path_row(a));
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        if (!as_follows_on_track(graph, i) && is_shown[as_span_of(graph, i)->track])
            json_array_append_new(rows, view_track_row(a, i, is_critical));
    }
    free(is_shown);
    free(is_critical);
    return rows;
}
