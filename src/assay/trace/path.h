/* The critical path, and what the run would take without a phase. */
#ifndef AS_TRACE_PATH_H
#define AS_TRACE_PATH_H

#include "assay/trace/graph.h"

typedef AS_LIST(uint32_t) as_path;

/* Pieces in order of time: the last to end, its cause, and so on back. Their own times and the gaps
 * between them add up to the trace's length. */
as_path as_find_path(const as_graph *graph);

/* The seconds saved if the spans of this name, and all inside them, took no time, while every other
 * piece and gap kept its length. Another path may take over. */
double as_estimate_gain(const as_graph *graph, uint32_t name);

#endif
