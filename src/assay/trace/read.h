/* Reads a file of Chrome trace events, a piece at a time. */
#ifndef AS_TRACE_READ_H
#define AS_TRACE_READ_H

#include "assay/trace/spans.h"
#include "base/input.h"

/* Takes {"traceEvents": [...]}, an array or an event on each line, in any succession. A list may
 * end in a comma, or stay open. A message gives the line and column, but not the file's name. */
ph_status as_trace_parse(as_trace *trace, const ph_input *input, ph_error *error);
ph_status as_trace_read(as_trace *trace, const char *path, ph_error *error);

#endif
