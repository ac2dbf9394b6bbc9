/* Recognises the spans that a profiler adds to a trace, which are not the program's work.
 *
 * A name alone never makes a marker: the category, process or arguments must be the profiler's too.
 */
#ifndef AS_TRACE_MARKERS_H
#define AS_TRACE_MARKERS_H

#include "assay/trace/event.h"
#include "assay/trace/spans.h"

/* The markers that can be told from one `X` event. AS_NO_MARKER for any other span. */
as_marker as_marker_of(const as_trace_event *event);

/* Whether the marker labels a stretch of the program's work, so that its times have a meaning. */
static inline bool as_is_label(as_marker marker)
{
    return marker >= AS_PYTORCH_STEP;
}

/* Counts a marker that is left out, for the report. */
void as_note_marker(as_trace *trace, as_marker marker, uint32_t name);

/* Moves the labels from the trace's spans to its labels, unless it has no other spans. Call this
 * once the threads and processes have their names, and before nesting the spans. */
void as_set_labels_aside(as_trace *trace);

#endif
