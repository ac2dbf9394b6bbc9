/* Runs a record's unfinished cases, going on from whatever samples they already have. */
#ifndef AS_MEASURE_EXPERIMENT_H
#define AS_MEASURE_EXPERIMENT_H

#include "assay/measure/bench.h"
#include "assay/record/journal.h"

typedef struct {
    const as_bench *bench;
    as_journal *journal;
    /* Called before the warm-up and after each pair, with the seconds that the case has taken. */
    void (*progress)(void *user, const as_case *c, double seconds);
    /* Called after each round of a suite, with the rounds so far and the cases still undecided. */
    void (*suite_progress)(void *user, size_t rounds, size_t undecided, size_t cases,
                           double seconds);
    /* Called, at once, with anything that the user should not have to wait to hear. */
    void (*notice)(void *user, const char *text);
    void *user;
} as_experiment;

/* A case that cannot run gets its `error`, and the others go on. This fails only if the journal
 * does, or with PH_CANCELLED. */
ph_status as_run_experiment(const as_experiment *experiment, as_record *record, ph_error *error);

#endif
