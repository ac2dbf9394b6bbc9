/* Scalars and points from a seed, drawn exactly as snarkjs draws them. */
#ifndef PH_CIRCOM_CEREMONY_DRAWS_H
#define PH_CIRCOM_CEREMONY_DRAWS_H

#include "circom/contribution.h"
#include "circom/point_hash.h"

/* snarkjs takes exponents up to 63, but 2^40 hashes already take days. */
enum { PH_LEAST_BEACON_EXPONENT = 10, PH_MOST_BEACON_EXPONENT = 40 };

/* ChaCha20's output, a word at a time. If its seed is secret, its owner wipes it. */
typedef struct {
    uint8_t key[32];
    uint32_t block[16];
    uint64_t words_drawn;
} ph_draws;

/* Seeds from the system's generator, and from `entropy` too, which may be empty. */
ph_status ph_draws_from_system(ph_draws *draws, const void *entropy, size_t size, ph_error *error);

/* Hashes the beacon 2^exponent times, in the phase "beacon". Fails past the limit above. */
ph_status ph_draws_from_beacon(ph_draws *draws, const ph_origin *origin, ph_job *job);

/* Its time shows only how many draws were out of range. */
void ph_draw_scalar(ph_draws *draws, ph_mont_scalar *scalar, const ph_scalar_field *field);

/* A point of the subgroup. What it is drawn from becomes public. */
ph_point ph_draw_point(ph_draws *draws, const ph_curve *curve, ph_group_id group);

ph_point ph_hash_to_g2(const ph_ceremony_hash *hash, const ph_curve *curve);

/* Draws a proof's s, and multiplies it by the secret in constant time. The rest is left alone. */
void ph_start_knowledge_proof(ph_knowledge_proof *proof, ph_draws *draws, const ph_scalar *secret,
                              const ph_curve *curve);

#endif
