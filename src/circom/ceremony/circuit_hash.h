/* snarkjs's csHash, which ties every contribution to one initial key.
 *
 * It covers the constants, and then each part's count and points, in the order that ph_initial_key
 * gives them. In place of H, it covers the differences tau^(n + i) - tau^i. */
#ifndef PH_CIRCOM_CEREMONY_CIRCUIT_HASH_H
#define PH_CIRCOM_CEREMONY_CIRCUIT_HASH_H

#include "circom/ptau.h"
#include "circom/zkey_layout.h"

/* Before 0.7, snarkjs set a bit in the first byte of a point at infinity, so there are two hashes.
 */
typedef struct {
    ph_point_hasher current;
    ph_point_hasher early;
    bool wants_early; /* The caller sets this first. */
} ph_circuit_hasher;

void ph_circuit_hash_start(ph_circuit_hasher *hasher, const ph_key_constants *constants,
                           const ph_curve *curve);

/* Goes before each part's points. */
void ph_circuit_hash_count(ph_circuit_hasher *hasher, uint64_t count);
ph_status ph_circuit_hash_points(ph_circuit_hasher *hasher, const ph_group *group,
                                 const ph_point_source *points, ph_job *job);

/* Hashes the count and the points that stand for H. */
ph_status ph_circuit_hash_h(ph_circuit_hasher *hasher, const ph_ptau *ptau, uint64_t domain_size,
                            const ph_cpu *cpu, ph_job *job);
uint64_t ph_circuit_hash_bytes(const ph_cpu *cpu, const ph_job *job);

#endif
