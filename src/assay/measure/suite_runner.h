/* Runs a suite's two commands, and reads the benchmarks that they report. */
#ifndef AS_MEASURE_SUITE_RUNNER_H
#define AS_MEASURE_SUITE_RUNNER_H

#include "assay/import/import.h"
#include "assay/measure/experiment.h"
#include "assay/measure/sampler.h"

typedef struct {
    const as_experiment *experiment;
    as_record owner;
    as_case *process; /* The commands, as a case of their own. It holds the suite's conditions. */
    as_sampler sampler;
    json_t *options; /* The suite's, as declared. */
    as_plan plan;
    size_t set_up_arms;
    bool has_complained[AS_ARM_COUNT];
} as_suite_runner;

typedef struct {
    as_run run;
    as_side side;
    bool is_read; /* Whether it completed, and its results could be read into the side. */
} as_suite_run;

/* Runs --setup. `declared` is any case of the suite. Close the runner whether or not this fails. */
ph_status as_suite_runner_open(as_suite_runner *runner, const as_experiment *experiment,
                               const as_case *declared, ph_error *error);

/* Runs --cleanup. */
void as_suite_runner_close(as_suite_runner *runner);

/* A run that fails, or reports nothing that can be read, is no error. The caller frees its side. */
ph_status as_run_suite_arm(as_suite_runner *runner, as_suite_run *result, as_arm_id arm,
                           const char *filter, const char *variable, ph_error *error);

#endif
