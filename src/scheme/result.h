/* A proof with its public inputs: one partition's, or a whole statement's. */
#ifndef PH_SCHEME_RESULT_H
#define PH_SCHEME_RESULT_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

/* All zero when empty. */
typedef struct {
    uint8_t *proof; /* In the scheme's own form. */
    size_t proof_size;
    char *public_json;
} ph_result;

/* The copy's proof is followed by a zero byte, so one that is text can be used as a string. */
ph_status ph_result_copy(ph_result *copy, const ph_result *result, ph_error *error);

void ph_result_free(ph_result *result);

/* Frees each result, and then the array. Accepts null. */
void ph_results_free(ph_result *results, size_t count);

#endif
