/* Samples one case with its variants, or one step of a sweep, from its setup to its cleanup. */
#ifndef AS_MEASURE_SESSION_H
#define AS_MEASURE_SESSION_H

#include "assay/measure/experiment.h"

/* Each is given once for a case, however many steps it has. */
typedef struct {
    bool complaint[AS_ARM_COUNT];
    bool variation;
    bool lack;
} as_given_notices;

/* Does nothing for a finished case. A nonzero `probe_pairs` takes just so many, to see which arms
 * complete a step, and leaves it unfinished. Fails as as_run_experiment does. */
ph_status as_run_case(const as_experiment *experiment, as_given_notices *given, as_case *c,
                      size_t probe_pairs, ph_error *error);

/* Why a case could not run, to free(). What a command printed is shown to the user and left out. */
char *as_storable_reason(const as_experiment *experiment, ph_status status, const ph_error *error);

#endif
