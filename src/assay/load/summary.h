/* What a played schedule shows. Everything here is a pure function of it. */
#ifndef AS_LOAD_SUMMARY_H
#define AS_LOAD_SUMMARY_H

#include "assay/load/schedule.h"
#include "assay/stats/percentile.h"

enum { AS_LOAD_TIMELINE_POINTS = 200, AS_FEWEST_FOR_BACKLOG = 8 };

/* Times in which requests were waiting and none was answered: a refill, a batch being filled, a
 * collection. The wait for the first answer is not one. */
typedef struct {
    size_t count;
    double seconds;
    double period; /* The median time from one to the next. NaN with fewer than three. */
} as_pauses;

/* The backlog is the requests that are due and have no answer yet. */
typedef struct {
    double growth; /* A second, over the later half of the run. NaN for a batch, or too few. */
    bool is_growing;
    size_t peak;
    size_t at_end; /* When arrivals stopped. */
} as_backlog;

/* Figures that lack the requests to support them are NaN. */
typedef struct {
    size_t with_fate[AS_FATE_COUNT];
    double *latencies; /* Of the useful replies, sorted, from when each was due. To free(). */
    double mean_latency;
    double throughput;        /* Useful replies a second, from the start until the last of them. */
    double steady_throughput; /* The same, leaving out fill and drain. */
    double fill;              /* Until the first useful reply. */
    double drain;             /* From the last arrival until the last answer. */
    as_backlog backlog;
    as_pauses pauses;
    double mean_lag; /* From due until sent. */
    double most_lag;
    bool is_generator_behind;
} as_load_summary;

as_load_summary as_summarise_load(const as_schedule *schedule);

static inline as_percentile as_latency_percentile(const as_load_summary *summary, double fraction)
{
    return as_find_percentile(summary->latencies, summary->with_fate[AS_SUCCEEDED], fraction);
}

/* Those that were neither useful, nor rejected, nor timed out. */
static inline size_t as_failed_requests(const as_load_summary *summary)
{
    return summary->with_fate[AS_REQUEST_FAILED] + summary->with_fate[AS_WRONG_REPLY] +
           summary->with_fate[AS_GENERATOR_FAILED];
}

/* The load view of a record. docs/assay/services.md describes it. */
json_t *as_encode_load(const as_schedule *schedule, const as_load_summary *summary);

#endif
