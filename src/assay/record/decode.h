/* Reads what encode.h writes. Keys that it does not know, derived ones among them, are ignored. */
#ifndef AS_RECORD_DECODE_H
#define AS_RECORD_DECODE_H

#include "assay/record/record.h"

/* Makes a new record. Messages lack the file's name. */
ph_status as_decode_record(as_record *record, json_t *document, ph_error *error);

/* Replaces everything but the options, samples and steps. */
ph_status as_decode_state(as_case *c, json_t *state, ph_error *error);

/* Appends samples. */
ph_status as_decode_samples(as_case *c, as_arm_id arm, json_t *samples, ph_error *error);

#endif
