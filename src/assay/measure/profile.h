/* Runs an arm under `perf record`, apart from its timed samples. */
#ifndef AS_MEASURE_PROFILE_H
#define AS_MEASURE_PROFILE_H

#include "assay/measure/sampler.h"

/* Sets the profile view of an arm that has its timed samples, and changes nothing else in the case.
 * Where no profile can be had, the view says why: this fails only with PH_CANCELLED. */
ph_status as_take_profile(as_sampler *sampler, as_arm_id arm, ph_error *error);

#endif
