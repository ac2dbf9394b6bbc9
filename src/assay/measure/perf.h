/* The program `perf`. It is kept from reading the user's settings, from caching binaries in the
 * home folder, and from fetching debug information. */
#ifndef AS_MEASURE_PERF_H
#define AS_MEASURE_PERF_H

#include "assay/measure/bench.h"
#include "assay/profile/view.h"

/* For the environment of every run of perf. */
#define AS_PERF_VARIABLE "PERF_CONFIG=/dev/null"

typedef struct {
    const as_bench *bench;
    char *program;
    char *cache;
    char *recording;
    char *output;
    char *errors;
} as_perf;

/* Where perf cannot be used, these return PH_INVALID, with the cause and the remedy. */

/* Finds perf on PATH. */
ph_status as_perf_open(as_perf *perf, const as_bench *bench, ph_error *error);
void as_perf_close(as_perf *perf);

/* Records a command that cannot fail, to tell perf's faults from a program's. */
ph_status as_perf_check(const as_perf *perf, ph_error *error);

/* The words that record `sampling.runs` runs of `command` in a row, in one allocation to free(). */
char **as_perf_words(const as_perf *perf, as_sampling sampling, char *const *command);

/* Adds the last recording to `stacks`, and removes it. */
ph_status as_perf_collect(const as_perf *perf, as_stacks *stacks, ph_error *error);

#endif
