/* Makes a deterministic proof zero-knowledge. */
#ifndef PH_GROTH16_BLIND_H
#define PH_GROTH16_BLIND_H

#include "groth16/verify.h"

/* Draws nonzero t and u, and gives (A/t, t(B + u delta), C + uA). If that verifies, it has the
 * distribution of a fresh proof, whoever made the key: A and B are uniform, and they determine C.
 * (A key with points outside the subgroups can make it only computationally indistinguishable.)
 * That needs neither A nor delta to be infinity, so a key that makes one so is refused. Time
 * depends on neither the secret proof nor the scalars that are used. */
ph_status ph_groth16_blind(ph_proof *blinded, const ph_proof *secret, const ph_verifying_key *key,
                           ph_job *job);

#endif
