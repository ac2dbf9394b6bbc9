/* Adds a contribution to a key: multiplies delta by a secret, and divides C and H by it. */
#ifndef PH_CIRCOM_CEREMONY_CONTRIBUTE_H
#define PH_CIRCOM_CEREMONY_CONTRIBUTE_H

#include "base/output.h"
#include "circom/key_history.h"

typedef struct {
    const ph_zkey_file *key;
    const ph_key_history *history;
    ph_origin origin;
    /* Unless the origin is a beacon, this is hashed with the system's randomness. It may be empty.
     */
    const void *entropy;
    size_t entropy_size;
} ph_contribution;

typedef struct {
    ph_ceremony_hash hash; /* For the contributor to publish. */
    const char *warning;   /* About the new key, as from ph_judge_key. */
} ph_receipt;

/* Checks every point of the key before it draws the secret, and returns PH_INVALID if one is bad.
 * The secret is used in constant time, and wiped. Committing the output is left to the caller. */
ph_status ph_contribute(ph_output *output, ph_receipt *receipt, const ph_contribution *contribution,
                        const ph_cpu *cpu, ph_job *job);

#endif
