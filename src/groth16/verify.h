/* Groth16 verification. */
#ifndef PH_GROTH16_VERIFY_H
#define PH_GROTH16_VERIFY_H

#include "kernel/backend.h"

/* b is in G2. */
typedef struct {
    ph_point a;
    ph_point b;
    ph_point c;
} ph_proof;

/* beta, gamma and delta are in G2. */
typedef struct {
    const ph_backend *backend;
    ph_point alpha;
    ph_point beta;
    ph_point gamma;
    ph_point delta;
    uint64_t public_count;
    ph_buffer inputs; /* Packed G1 points: one for the constant, then one for each public value. */
    /* ph_verifying_key_prepare sets these. */
    ph_lines beta_lines;
    ph_lines gamma_lines;
    ph_lines delta_lines;
} ph_verifying_key;

/* Refuses points outside their subgroups, and infinity for any but the input points, and finds the
 * key's lines. Every key passes this before it proves or verifies. */
ph_status ph_verifying_key_prepare(ph_verifying_key *key, ph_job *job);

void ph_verifying_key_free(ph_verifying_key *key);

/* Checks the proof's points and the pairing equation, for key->public_count plain values. Returns
 * PH_INVALID, with the reason, if it does not hold. */
ph_status ph_groth16_verify(const ph_verifying_key *key, const ph_proof *proof,
                            ph_scalar_source public_values, ph_job *job);

#endif
