/* Counts of the jobs that this process has seen. */
#ifndef PH_JOBS_TALLY_H
#define PH_JOBS_TALLY_H

#include "jobs/record.h"

enum { PH_LATENCY_BUCKETS = 14 };

/* The upper bound of each bucket, in seconds. */
extern const double PH_LATENCY_BOUNDS[PH_LATENCY_BUCKETS];

typedef struct {
    uint64_t accepted;
    /* The jobs that are queued or running now, and those that have ended in each other state. */
    uint64_t in_state[PH_JOB_STATE_COUNT];
    ph_times times; /* Of jobs that ended. */
    uint64_t done_within[PH_LATENCY_BUCKETS];
    double latency_sum;
    double last_done_at;
    double seconds_per_job; /* A moving mean of the time between results, while there was work. */
} ph_tally;

static inline uint64_t ph_tally_live(const ph_tally *tally)
{
    return tally->in_state[PH_JOB_QUEUED] + tally->in_state[PH_JOB_RUNNING];
}

/* Counts a job in the state that its record has. */
void ph_tally_add(ph_tally *tally, const ph_job_record *record);

/* Counts a job that has moved from the state `from` to the one in its record. */
void ph_tally_move(ph_tally *tally, ph_job_state from, const ph_job_record *record);

/* Whole seconds until a full queue is likely to have a place, from 1 to 60. */
unsigned ph_tally_retry_after(const ph_tally *tally);

#endif
