#ifndef PH_FILECOIN_PHASE1_READ_H
#define PH_FILECOIN_PHASE1_READ_H

#include "base/job.h"
#include "filecoin/phase1.h"

/* Reads lotus-bench's c1.json, or the bare output inside it, and checks its shape and that its
 * values are in the field. */
ph_status ph_phase1_read(ph_phase1 *phase1, const ph_input *input, ph_job *job);

/* Refuses a file that is not JSON, or is too large. It reads only the first bytes. */
ph_status ph_expect_phase1(const ph_input *input, ph_error *error);

/* The most resident memory that reading a file of this size takes, beside the result. */
uint64_t ph_phase1_reading_bytes(uint64_t file_bytes);

/* Whether the input starts like a phase-1 output, and not like one that ph_phase1_write made. */
bool ph_is_sealed_phase1(const ph_input *input);

#endif
