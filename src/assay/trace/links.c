#include "assay/trace/links.h"

/* A span that answers to an id or a name. */
typedef struct {
    uint32_t id;
    uint32_t span;
    as_ticks end;
} offer;

typedef AS_LIST(offer) offers;

static int by_id_then_end(const void *left, const void *right)
{
    const offer *a = left;
    const offer *b = right;
    if (a->id != b->id)
        return AS_ORDER(a->id, b->id);
    return a->end != b->end ? AS_ORDER(a->end, b->end) : AS_ORDER(a->span, b->span);
}

/* A name serves as an id unless some span has that id. */
static offers list_offers(const as_trace *trace)
{
    enum { UNWANTED, WANTED, IS_ID };
    uint8_t *uses = as_allocate(trace->names.texts.count, 1);
    for (uint32_t i = 0; i < trace->needs.count; i++)
        uses[trace->needs.at[i].id] = WANTED;
    offers all = {0};
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        const as_span *span = &trace->spans.at[i];
        if (span->id != AS_NONE && uses[span->id] != UNWANTED) {
            uses[span->id] = IS_ID;
            AS_APPEND(all, (offer){span->id, i, span->end});
        }
    }
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        if (uses[trace->spans.at[i].name] == WANTED)
            AS_APPEND(all, (offer){trace->spans.at[i].name, i, trace->spans.at[i].end});
    }
    free(uses);
    AS_SORT(all, by_id_then_end);
    return all;
}

/* The last span with this id, other than `asker`, to end by this time. Or AS_NONE. */
static uint32_t last_ended(const offers *all, uint32_t id, as_ticks time, uint32_t asker)
{
    uint32_t low = 0;
    for (uint32_t high = all->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (by_id_then_end(&all->at[middle], &(offer){id, AS_NONE, time}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    low -= low > 0 && all->at[low - 1].id == id && all->at[low - 1].span == asker;
    return low > 0 && all->at[low - 1].id == id ? all->at[low - 1].span : AS_NONE;
}

/* Where spans share an id, work needs the last to end before it, and a wait the last within it. */
static void link_need(as_links *links, as_trace *trace, const offers *all, uint32_t id, uint32_t to)
{
    const as_span *span = &trace->spans.at[to];
    uint32_t from = span->is_waiting ? AS_NONE : last_ended(all, id, span->start, to);
    if (from == AS_NONE)
        from = last_ended(all, id, span->end, to);
    if (from != AS_NONE)
        AS_APPEND(*links, (as_link){from, to, trace->spans.at[from].end, span->start});
    else if (last_ended(all, id, INT64_MAX, AS_NONE) != AS_NONE)
        as_note_flaw(trace, AS_BACKWARD_NEED, span->name);
    else
        as_note_flaw(trace, AS_UNKNOWN_ID, id);
}

static void link_needs(as_links *links, as_trace *trace)
{
    offers all = list_offers(trace);
    uint32_t *places = as_allocate(trace->serial_count, sizeof *places); /* An index plus one. */
    for (uint32_t i = 0; i < trace->spans.count; i++)
        places[trace->spans.at[i].serial] = i + 1;
    for (uint32_t i = 0; i < trace->needs.count; i++) {
        const as_need *need = &trace->needs.at[i];
        if (places[need->serial])
            link_need(links, trace, &all, need->id, places[need->serial] - 1);
    }
    free(places);
    free(all.at);
}

static int by_lane_then_time(const void *left, const void *right)
{
    const as_flow_point *a = left;
    const as_flow_point *b = right;
    return a->lane != b->lane ? AS_ORDER(a->lane, b->lane) : AS_ORDER(a->time, b->time);
}

static int by_flow_then_time(const void *left, const void *right)
{
    const as_flow_point *a = left;
    const as_flow_point *b = right;
    if (a->flow != b->flow)
        return AS_ORDER(a->flow, b->flow);
    return a->time != b->time ? AS_ORDER(a->time, b->time) : AS_ORDER(a->role, b->role);
}

/* `open` is the innermost span around the point, or else the last before it. A flow that ends
 * between spans leads to the next one. */
static uint32_t choose_span(const as_trace *trace, const as_flow_point *point, uint32_t open,
                            uint32_t next)
{
    const as_span *spans = trace->spans.at;
    const bool has_next = next < trace->spans.count && spans[next].lane == point->lane;
    if (open == AS_NONE || spans[open].lane != point->lane)
        return has_next && point->role != AS_FLOW_START ? next : AS_NONE;
    if (point->role == AS_FLOW_START || spans[open].start == point->time)
        return open;
    const bool is_over = spans[open].end < point->time;
    return has_next && (is_over || point->binds_next) ? next : is_over ? AS_NONE : open;
}

static void bind_flows(as_trace *trace)
{
    AS_SORT(trace->flows, by_lane_then_time);
    const as_span *spans = trace->spans.at;
    uint32_t next = 0;
    uint32_t open = AS_NONE;
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        as_flow_point *point = &trace->flows.at[i];
        while (next < trace->spans.count &&
               (spans[next].lane < point->lane ||
                (spans[next].lane == point->lane && spans[next].start <= point->time)))
            open = next++;
        while (open != AS_NONE && spans[open].end < point->time && spans[open].parent != AS_NONE)
            open = spans[open].parent;
        point->span = choose_span(trace, point, open, next);
    }
}

/* A flow says only which span it left. It left that span's end, if the times allow. */
static void link_flow(as_links *links, as_trace *trace, const as_flow_point *source,
                      const as_flow_point *target)
{
    const as_span *from = &trace->spans.at[source->span];
    const as_span *to = &trace->spans.at[target->span];
    const as_ticks arrives = target->time > to->start ? target->time : to->start;
    const as_ticks leaves =
        from->end <= arrives || from->end < source->time ? from->end : source->time;
    if (source->span != target->span)
        AS_APPEND(*links, (as_link){source->span, target->span, leaves, arrives});
}

static void link_flows(as_links *links, as_trace *trace)
{
    bind_flows(trace);
    AS_SORT(trace->flows, by_flow_then_time);
    const as_flow_point *source = NULL;
    for (uint32_t i = 0; i < trace->flows.count; i++) {
        const as_flow_point *point = &trace->flows.at[i];
        if (point->role != AS_FLOW_START) {
            if (source && source->flow == point->flow && source->span != AS_NONE &&
                point->span != AS_NONE)
                link_flow(links, trace, source, point);
            else
                as_note_flaw(trace, AS_LOOSE_FLOW, trace->lanes.at[point->lane].title);
        }
        if (point->role != AS_FLOW_END)
            source = point;
    }
}

static int by_departure(const void *left, const void *right)
{
    const as_link *a = left;
    const as_link *b = right;
    if (a->from != b->from)
        return AS_ORDER(a->from, b->from);
    return a->leaves != b->leaves ? AS_ORDER(a->leaves, b->leaves) : AS_ORDER(a->to, b->to);
}

as_links as_resolve_links(as_trace *trace)
{
    as_links links = {0};
    link_needs(&links, trace);
    link_flows(&links, trace);
    AS_SORT(links, by_departure);
    return links;
}
