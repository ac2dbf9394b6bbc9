/* Spans from a file of Chrome trace events: what a program says it was doing, and when. */
#ifndef AS_TRACE_SPANS_H
#define AS_TRACE_SPANS_H

#include "base/status.h"

#include <jansson.h>

/* Times are in seconds, on the program's own clock. */
typedef struct {
    const char *name;
    double start;
    double end;
} as_span;

typedef struct {
    json_t *document; /* Owns the names. */
    as_span *spans;   /* In order of their starts. */
    size_t count;
} as_trace;

/* Reads X events and pairs of B and E, from {"traceEvents": [...]} or from a bare array, which may
 * be left unclosed. A span that never ends is left out. Free the trace even if this fails. */
ph_status as_trace_read(as_trace *trace, const char *path, ph_error *error);
void as_trace_free(as_trace *trace);

typedef struct {
    size_t count;
    double mean;    /* The length of one. NaN if there is none, like the next. */
    double covered; /* The time during which at least one was open, so overlap counts once. */
} as_span_total;

as_span_total as_total_spans(const as_trace *trace, const char *name);

/* The shortest span that is open at this time, or null. */
const as_span *as_innermost_span(const as_trace *trace, double time);

#endif
