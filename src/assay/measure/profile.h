/* Runs an arm under `perf record`, apart from its timed samples. */
#ifndef AS_MEASURE_PROFILE_H
#define AS_MEASURE_PROFILE_H

#include "assay/measure/sampler.h"

/* Sets the arm's profile view. Where perf cannot be had, the view says why, and this succeeds. */
ph_status as_take_profile(as_sampler *sampler, as_arm_id arm, ph_error *error);

#endif
