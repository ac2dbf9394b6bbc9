/* Copies a batch into an arm of a case, and turns a harness's repetitions into samples. */
#ifndef AS_IMPORT_SAMPLES_H
#define AS_IMPORT_SAMPLES_H

#include "assay/import/batch.h"

/* Also copies its metrics, hardware, deviations and doubts. */
ph_status as_fill_arm(as_case *c, as_arm_id arm, const as_batch *batch, ph_error *error);

/* Whether the batch has too few processes, so that as_fill_arm takes several samples from one. */
bool as_samples_share_process(const as_batch *batch);

#endif
