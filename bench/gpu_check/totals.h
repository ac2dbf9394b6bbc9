/* Adds up the time of each phase of a job, and of each kernel and other activity of its device. */
#ifndef PH_BENCH_TOTALS_H
#define PH_BENCH_TOTALS_H

#include "base/job.h"

enum { MOST_TOTALS = 32 };

typedef struct {
    const char *name;
    double seconds;
    uint64_t bytes;
} total;

/* Start from zeros. Each list ends at its first entry without a name. */
typedef struct {
    total phases[MOST_TOTALS];
    total activities[MOST_TOTALS];
    double phase_start;
    double self_test_seconds;
} totals;

ph_watcher totals_watcher(totals *t);

/* Prints each total's mean over the runs, in ms, on a line that it starts. */
void totals_print(const totals *t, unsigned runs);

#endif
