/* Records what a case is about to run on. */
#ifndef AS_MEASURE_CONDITIONS_H
#define AS_MEASURE_CONDITIONS_H

#include "assay/measure/bench.h"

/* Notes the machine, the cache state, and the hashes of the input and of the files that the live
 * arms name. Fails if a live arm already has samples from other hardware. */
ph_status as_note_conditions(as_case *c, const as_bench *bench, const bool is_live[AS_ARM_COUNT],
                             ph_error *error);

#endif
