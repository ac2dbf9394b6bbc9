#include "assay/trace/graph.h"

#include "assay/trace/links.h"

typedef struct {
    as_graph *graph;
    const as_links *links;
    uint32_t *next_link; /* For each span, the first link that has yet to leave it. */
    as_ticks reached;
} cutter;

/* Gives the span the time up to `end`, cut wherever a link leaves it. */
static void add_pieces(cutter *c, uint32_t span, as_ticks end)
{
    for (uint32_t *i = &c->next_link[span]; *i < c->links->count; ++*i) {
        const as_link *link = &c->links->at[*i];
        if (link->from != span || link->leaves >= end)
            break;
        if (link->leaves < c->reached)
            continue;
        AS_APPEND(c->graph->pieces,
                  (as_piece){.start = c->reached, .end = link->leaves, .span = span});
        c->reached = link->leaves;
    }
    AS_APPEND(c->graph->pieces, (as_piece){.start = c->reached, .end = end, .span = span});
    c->reached = end;
}

static void close_spans(cutter *c, uint32_t open, uint32_t outer)
{
    const as_span *spans = c->graph->trace->spans.at;
    for (; open != outer; open = spans[open].parent)
        add_pieces(c, open, spans[open].end);
}

/* A span's first and last pieces are its own, even where they are empty. */
static void cut_pieces(as_graph *graph, const as_links *links)
{
    const as_trace *trace = graph->trace;
    cutter c = {graph, links, as_allocate(trace->spans.count, sizeof *c.next_link), 0};
    for (uint32_t i = links->count; i-- > 0;)
        c.next_link[links->at[i].from] = i;
    uint32_t open = AS_NONE;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        const as_span *span = &trace->spans.at[i];
        if (span->track != span->lane)
            continue;
        close_spans(&c, open, span->parent);
        if (span->parent != AS_NONE)
            add_pieces(&c, span->parent, span->start);
        c.reached = span->start;
        open = i;
    }
    close_spans(&c, open, AS_NONE);
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        c.reached = trace->spans.at[i].start;
        if (trace->spans.at[i].track != trace->spans.at[i].lane)
            close_spans(&c, i, AS_NONE);
    }
    free(c.next_link);
}

/* The pieces of span i are pieces[first[i]] up to pieces[first[i + 1]]. */
typedef struct {
    uint32_t *first;
    uint32_t *pieces;
} piece_index;

static piece_index index_pieces(const as_graph *graph)
{
    const uint32_t span_count = graph->trace->spans.count;
    piece_index index = {as_allocate(span_count + 1, sizeof(uint32_t)),
                         as_allocate(graph->pieces.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < graph->pieces.count; i++)
        index.first[graph->pieces.at[i].span]++;
    for (uint32_t i = 0; i < span_count; i++)
        index.first[i + 1] += index.first[i];
    for (uint32_t i = graph->pieces.count; i-- > 0;)
        index.pieces[--index.first[graph->pieces.at[i].span]] = i;
    return index;
}

/* The span's first piece to end at or after the time, or else its last. */
static uint32_t piece_at(const as_graph *graph, const piece_index *index, uint32_t span,
                         as_ticks time)
{
    uint32_t low = index->first[span];
    for (uint32_t high = index->first[span + 1] - 1; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (graph->pieces.at[index->pieces[middle]].end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return index->pieces[low];
}

static void declare_edge(as_graph *graph, as_trace *trace, const piece_index *index, as_link link)
{
    const as_span *target = &trace->spans.at[link.to];
    const uint32_t from = link.leaves == trace->spans.at[link.from].end
                              ? index->pieces[index->first[link.from + 1] - 1]
                              : piece_at(graph, index, link.from, link.leaves);
    const as_ticks left = graph->pieces.at[from].end;
    uint32_t to = piece_at(graph, index, link.to, left > link.arrives ? left : link.arrives);
    if (left > graph->pieces.at[to].end) {
        as_note_flaw(trace, AS_BACKWARD_NEED, target->name);
        return;
    }
    /* A parent of no kind that starts a child only after what the child needs was waiting for it.
     */
    if (target->parent != AS_NONE && to == index->pieces[index->first[link.to]] && from != to - 1 &&
        left <= target->start && left > graph->pieces.at[to - 1].start &&
        (!as_span_of(graph, to - 1)->kind || as_span_of(graph, to - 1)->is_waiting))
        to--;
    AS_APPEND(graph->edges, (as_edge){from, to, AS_DECLARED});
    graph->declared++;
}

static void group_edges(as_graph *graph)
{
    uint32_t *first = graph->first_edge = as_allocate(graph->pieces.count + 1, sizeof *first);
    as_edge *grouped = as_allocate(graph->edges.count, sizeof *grouped);
    for (uint32_t i = 0; i < graph->edges.count; i++)
        first[graph->edges.at[i].to]++;
    for (uint32_t i = 0; i < graph->pieces.count; i++)
        first[i + 1] += first[i];
    for (uint32_t i = graph->edges.count; i-- > 0;)
        grouped[--first[graph->edges.at[i].to]] = graph->edges.at[i];
    free(graph->edges.at);
    graph->edges.at = grouped;
}

/* A depth-first search through what each piece needs. No edge goes back in time, so a cycle can
 * only join pieces that end together. The edge that would close it is dropped. */
static void order_pieces(as_graph *graph, as_trace *trace)
{
    enum { UNSEEN, OPEN, PLACED };
    const uint32_t count = graph->pieces.count;
    uint8_t *states = as_allocate(count, 1);
    uint32_t *stack = as_allocate(count, sizeof *stack);
    uint32_t *followed = as_allocate(count, sizeof *followed);
    graph->order = as_allocate(count, sizeof *graph->order);
    for (uint32_t root = 0, placed = 0; root < count; root++) {
        uint32_t depth = states[root] == UNSEEN;
        for (stack[0] = root; depth > 0;) {
            const uint32_t piece = stack[depth - 1];
            const uint32_t next = graph->first_edge[piece] + followed[piece]++;
            const bool is_done = next == graph->first_edge[piece + 1];
            states[piece] = is_done ? PLACED : OPEN;
            if (is_done) {
                graph->order[placed++] = stack[--depth];
                continue;
            }
            as_edge *edge = &graph->edges.at[next];
            if (states[edge->from] == UNSEEN)
                stack[depth++] = edge->from;
            if (states[edge->from] == OPEN && edge->basis != AS_INFERRED)
                as_note_flaw(trace, AS_CYCLE, as_span_of(graph, piece)->name);
            if (states[edge->from] == OPEN)
                edge->basis = AS_DROPPED;
        }
    }
    free(states);
    free(stack);
    free(followed);
}

static void find_causes(as_graph *graph)
{
    for (uint32_t i = 0; i < graph->pieces.count; i++) {
        as_piece *piece = &graph->pieces.at[i];
        as_edge_basis best = AS_DROPPED;
        piece->ready = graph->trace->start;
        piece->cause = AS_NONE;
        for (uint32_t j = graph->first_edge[i]; j < graph->first_edge[i + 1]; j++) {
            const as_edge *edge = &graph->edges.at[j];
            const as_ticks end = graph->pieces.at[edge->from].end;
            if (edge->basis == AS_DROPPED || end < piece->ready ||
                (end == piece->ready && edge->basis <= best))
                continue;
            piece->ready = end;
            piece->cause = edge->from;
            best = edge->basis;
        }
    }
}

as_graph as_build_graph(as_trace *trace)
{
    as_graph graph = {.trace = trace};
    const as_links links = as_resolve_links(trace);
    cut_pieces(&graph, &links);
    const piece_index index = index_pieces(&graph);
    for (uint32_t i = 0; i < links.count; i++)
        declare_edge(&graph, trace, &index, links.at[i]);
    free(index.first);
    free(index.pieces);
    free(links.at);
    as_infer_edges(&graph);
    for (uint32_t i = 0; i < graph.pieces.count; i++) {
        if (as_follows_on_track(&graph, i))
            AS_APPEND(graph.edges, (as_edge){i - 1, i, AS_TRACK_ORDER});
    }
    group_edges(&graph);
    order_pieces(&graph, trace);
    find_causes(&graph);
    return graph;
}

void as_graph_free(as_graph *graph)
{
    free(graph->pieces.at);
    free(graph->edges.at);
    free(graph->first_edge);
    free(graph->order);
    *graph = (as_graph){0};
}
