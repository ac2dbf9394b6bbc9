/* Decides which batches are compared. */
#ifndef AS_IMPORT_PAIRS_H
#define AS_IMPORT_PAIRS_H

#include "assay/import/batch.h"

typedef struct {
    const as_batch *arms[AS_ARM_COUNT]; /* The candidate is null if only the baseline has it. */
    bool has_siblings;                  /* Other pairs have the same workload. */
    size_t rivals;                      /* Other candidates for the same baseline. */
    bool lacks_rivals;                  /* Other workloads have more candidates than this one. */
} as_pair;

typedef struct {
    as_pair *pairs;
    size_t count;
    json_t *left_out; /* A set of sentences, one for each batch that is in no pair. May be null. */
} as_pairing;

/* On success there is at least one pair. */
ph_status as_pair_batches(as_pairing *pairing, const as_side sides[AS_ARM_COUNT], ph_error *error);
void as_pairing_free(as_pairing *pairing);

#endif
