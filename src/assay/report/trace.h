/* Parts of the report on phases: trace.c shows one run's view, stages.c the stages of one arm or
 * two, and timeline.c draws. */
#ifndef AS_REPORT_TRACE_H
#define AS_REPORT_TRACE_H

#include "assay/report/document.h"
#include "assay/support/units.h"

static inline const json_t *as_trace_view(const as_case *c, as_arm_id arm)
{
    return c->arms[arm].views[AS_TRACE_VIEW];
}

/* A span's name, cut to fit a table. */
as_shown as_show_name(const char *name);

/* The mean of the metric with this prefix and name, or NaN. */
double as_mean_named(const as_case *c, as_arm_id arm, const char *prefix, const char *name);
size_t as_find_prefixed(const as_case *c, const char *prefix, const char *name);

/* The critical path, and how it was found. */
void as_add_trace_path(as_document *document, const json_t *view);
/* Work beside the observed time, overlap, and the saturated stage. */
void as_add_trace_totals(as_document *document, const json_t *view);
/* The first `most` phases, with what speeding up each could give. */
void as_add_trace_phases(as_document *document, const json_t *view, size_t most);
void as_add_trace_kinds(as_document *document, const json_t *view);
void as_add_trace_counters(as_document *document, const json_t *view);
void as_add_trace_warnings(as_document *document, const json_t *view, const char *subject);

void as_add_stage_table(as_document *document, const as_case *c);
/* On launches, resident state, and what a smaller proof cost. */
void as_add_stage_notes(as_document *document, const as_case *c);

/* Each arm's timeline, on one scale. */
as_drawing as_draw_timelines;

#endif
