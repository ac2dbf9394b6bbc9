/* Where a trace's time went: by phase, kind, stage and track. Times are in seconds. */
#ifndef AS_TRACE_ANALYSIS_H
#define AS_TRACE_ANALYSIS_H

#include "assay/plan/plan.h"
#include "assay/trace/path.h"

#define AS_WORKER_COUNT AS_OF_WORKERS "count"
#define AS_WORKER_IMBALANCE AS_OF_WORKERS "imbalance"

typedef struct {
    size_t count;
    double summed;   /* The spans' lengths. Only their mean says anything, as they may overlap. */
    double covered;  /* The time during which at least one was open. */
    double work;     /* Their own time, without the spans inside them and without waits. */
    double waiting;  /* The rest of their own time. */
    double critical; /* Their own time on the critical path. */
} as_total;

typedef struct {
    as_graph graph;
    as_path path;
    as_total *phases; /* For each of the trace's names. */
    as_total *tracks;
    as_total kinds[AS_KIND_COUNT];
    as_total stages[AS_STAGE_COUNT];
    as_total whole;
    double gaps; /* On the path, and in no span of it. */
    size_t worker_count;
    double imbalance; /* The busiest worker's time over the mean, less one. NaN without workers. */
} as_analysis;

/* It borrows the trace, and notes flaws there. */
as_analysis as_analyse_trace(as_trace *trace);
void as_analysis_free(as_analysis *analysis);

/* Writes the indices of at most `most` totals that have spans, the weightiest first. */
size_t as_rank_totals(uint32_t *ranked, size_t most, const as_total *totals, uint32_t count);

/* view.c: the analysis as a record keeps it, bounded in size. docs/assay/traces.md has the keys. */
json_t *as_view_trace(const as_analysis *analysis);

#endif
