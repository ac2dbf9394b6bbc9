/* What the parts of a trace's view share. */
#ifndef AS_TRACE_VIEW_H
#define AS_TRACE_VIEW_H

#include "assay/trace/analysis.h"

enum { AS_LONGEST_NAME = 200 };

/* One of the trace's names, cut short after AS_LONGEST_NAME bytes. */
json_t *as_view_name(const as_trace *trace, uint32_t name);

/* Rounded to the nanosecond. */
json_t *as_view_seconds(double seconds);

/* parallelism.c: adds how far work overlapped, and the stage whose threads were busiest. */
void as_view_parallelism(json_t *view, const as_analysis *analysis);

/* timeline.c: rows of bars, for the critical path and the busiest tracks. */
json_t *as_view_timeline(const as_analysis *analysis);

#endif
