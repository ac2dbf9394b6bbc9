/* What this process's jobs came to, by circuit and for the latest of them. Its size is fixed. */
#ifndef PH_JOBS_HISTORY_H
#define PH_JOBS_HISTORY_H

#include "jobs/tally.h"

enum { PH_NAMED_CIRCUITS = 64, PH_RECENT_FAILURES = 10, PH_RECENT_LATENCIES = 200 };

/* It stands for all circuits after the first PH_NAMED_CIRCUITS, and for those whose names are not
 * UTF-8. No circuit's name starts with a dot. */
#define PH_OTHER_CIRCUITS ".other"

typedef struct {
    char name[NAME_MAX + 1];
    ph_tally tally; /* Its `in_state` counts only jobs that have ended. */
    uint64_t unsatisfied;
    uint64_t not_proved[PH_FAULT_COUNT]; /* The other failures. */
} ph_circuit_history;

/* All zero at the start. In the last two arrays, item n overwrites index n modulo their length. */
typedef struct {
    size_t circuit_count;
    uint64_t failure_count;
    uint64_t done_count;
    ph_circuit_history circuits[PH_NAMED_CIRCUITS + 1];
    ph_job_record failures[PH_RECENT_FAILURES]; /* Their `ended_at` is set. */
    double latencies[PH_RECENT_LATENCIES];      /* Of jobs that are done. */
} ph_history;

void ph_history_count_accepted(ph_history *history, const ph_job_record *record);
void ph_history_count_end(ph_history *history, const ph_job_record *record);

#endif
