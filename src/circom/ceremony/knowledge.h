/* Checks of a contributor's proofs of knowledge, for a .ptau and for a .zkey. */
#ifndef PH_CIRCOM_CEREMONY_KNOWLEDGE_H
#define PH_CIRCOM_CEREMONY_KNOWLEDGE_H

#include "circom/ceremony/ratios.h"
#include "circom/contribution.h"

enum { PH_MOST_BEACON_SECRETS = 3 };

/* Checks the proof's points, and `after`. Then it gives two claims: that the proof is sound, and
 * that its secret took `before` to `after` in G1. `r` is the proof's point from the hash. */
ph_status ph_claim_knowledge(ph_ratio claims[2], const ph_knowledge_proof *proof, const ph_point *r,
                             const ph_point *before, const ph_point *after, const ph_curve *curve,
                             ph_error *error);

/* Returns PH_INVALID unless the beacon gives these proofs. It does nothing for another origin. */
ph_status ph_replay_beacon(const ph_origin *origin, const ph_knowledge_proof *proofs, size_t count,
                           const ph_curve *curve, ph_job *job);

/* If `status` is PH_INVALID, puts the contribution's number and name in front of the message. */
ph_status ph_blame_contribution(ph_status status, size_t index, const ph_origin *origin,
                                ph_error *error);

#endif
