/* Runs a suite in rounds. Each benchmark is a case, and each round gives it one pair. */
#ifndef AS_MEASURE_SUITE_H
#define AS_MEASURE_SUITE_H

#include "assay/measure/experiment.h"

/* A new suite's record has one case, which its benchmarks replace. Fails as as_run_experiment does.
 */
ph_status as_run_suite(const as_experiment *experiment, as_record *record, ph_error *error);

#endif
