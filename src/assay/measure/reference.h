/* The output of a baseline that never completes under its memory limit. */
#ifndef AS_MEASURE_REFERENCE_H
#define AS_MEASURE_REFERENCE_H

#include "assay/measure/sampler.h"

/* Runs the baseline once with room, unmeasured, and adds its output to the arm's references.
 * `is_taken` is false if it failed again, or if there is no more room to give. */
ph_status as_take_reference(const as_sampler *sampler, bool *is_taken, ph_error *error);

#endif
