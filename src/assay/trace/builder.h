/* Gives events their meaning: spans, lanes, needs, flows and counters. */
#ifndef AS_TRACE_BUILDER_H
#define AS_TRACE_BUILDER_H

#include "assay/trace/event.h"
#include "assay/trace/spans.h"

typedef struct {
    as_trace *trace;
    as_names process_keys;
    as_names lane_keys;
    as_names counter_keys;
    as_names flow_keys;
    uint32_t closed_count;
    char *key; /* Room to join texts in. */
    size_t key_capacity;
} as_builder;

as_builder as_start_building(as_trace *trace);

/* Returns null, or for an event that makes no sense and is left out, its fault: "has no ...". */
const char *as_build_from(as_builder *builder, const as_trace_event *event);

/* Drops the spans that never ended, sets labels aside, nests the rest, and frees the builder. */
void as_finish_building(as_builder *builder);

#endif
