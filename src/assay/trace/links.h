/* The dependencies that a trace declares, by `after`, `bind_id` and flows, resolved to spans. */
#ifndef AS_TRACE_LINKS_H
#define AS_TRACE_LINKS_H

#include "assay/trace/spans.h"

/* The span `to` could not go past `arrives` before the span `from` had reached `leaves`. */
typedef struct {
    uint32_t from;
    uint32_t to;
    as_ticks leaves;
    as_ticks arrives;
} as_link;

typedef AS_LIST(as_link) as_links;

/* In order of `from`, then of `leaves`. What cannot be resolved is noted as a flaw. */
as_links as_resolve_links(as_trace *trace);

#endif
