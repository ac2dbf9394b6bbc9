/* Finds a key that is stale after its circuit was edited. */
#ifndef PH_CIRCOM_ZKEY_COMPARE_H
#define PH_CIRCOM_ZKEY_COMPARE_H

#include "circom/r1cs.h"
#include "circom/zkey.h"

/* Gives PH_INVALID, and names the first difference, unless the key has the circuit's shape and its
 * matrices A and B. A key does not hold matrix C, so only a proof can show a difference there. */
ph_status ph_zkey_compare(const ph_zkey *zkey, const ph_r1cs *r1cs, ph_job *job);

#endif
