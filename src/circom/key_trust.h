/* Who could forge proofs under a key, going by what the key itself records. Nothing is verified. */
#ifndef PH_CIRCOM_KEY_TRUST_H
#define PH_CIRCOM_KEY_TRUST_H

#include "circom/key_history.h"

typedef struct {
    const char *warning;   /* Null for a key with a secret contribution. */
    bool anyone_may_forge; /* Otherwise a warning is of the one party that made the key. */
} ph_key_trust;

/* `history` is null if it cannot be read. */
ph_key_trust ph_judge_key(const ph_zkey_file *key, const ph_key_history *history);

/* The same, and it reads the history itself. */
ph_status ph_read_key_trust(ph_key_trust *trust, const ph_zkey_file *key, ph_error *error);

/* The warning that a verification key's points alone call for, or null. */
const char *ph_verifying_key_warning(const ph_curve *curve, const ph_point *alpha,
                                     const ph_point *gamma, const ph_point *delta);

#endif
