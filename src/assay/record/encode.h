/* Records as JSON. docs/assay/records.md describes the format. */
#ifndef AS_RECORD_ENCODE_H
#define AS_RECORD_ENCODE_H

#include "assay/record/record.h"

#define AS_RECORD_FORMAT "assay-record"
enum { AS_RECORD_VERSION = 2 };

json_t *as_encode_record(const as_record *record);

/* Everything about a case but its samples and steps. */
json_t *as_encode_state(const as_case *c);

/* An arm's samples from `first` on, as columns. */
json_t *as_encode_samples(const as_case *c, as_arm_id id, size_t first);

/* A number, or null if it is not finite. */
json_t *as_encode_number(double value);
json_t *as_encode_interval(as_interval interval);

#endif
