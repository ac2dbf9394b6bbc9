/* Cancels a run halfway, looks for what it left behind, and runs the next job. */
#ifndef AS_MEASURE_LIFECYCLE_H
#define AS_MEASURE_LIFECYCLE_H

#include "assay/measure/sampler.h"

/* Leftover files are new entries under the working folder, or under a TMPDIR made for the run. A
 * new folder counts once. Does nothing for an arm that never completed. */
ph_status as_check_lifecycle(as_sampler *sampler, as_arm_id arm, ph_error *error);

#endif
