/* The Groth16 prover. It knows no file format. */
#ifndef PH_GROTH16_PROVE_H
#define PH_GROTH16_PROVE_H

#include "groth16/verify.h"

/* Wire 0 is the constant one, and the public wires follow it. */
typedef struct {
    ph_verifying_key verifying;
    ph_qap qap;
    ph_points *a; /* One for each wire, or for each that the density keeps. */
    ph_points *b; /* The same, in G2. */
    ph_points *c; /* One for each private wire. */
    ph_points *h;
    const ph_density *a_density; /* Either may be null. */
    const ph_density *b_density;
} ph_proving_key;

/* Makes a zero-knowledge proof, and writes it only once it has verified in full. PH_INVALID means
 * that a proof made on the CPU did not: the witness is unsatisfied, or the key's points are wrong.
 * If a device's proof fails and the CPU's verifies, that is a failure of the device. */
ph_status ph_groth16_prove(ph_proof *proof, const ph_proving_key *key, ph_scalar_source witness,
                           const ph_row_source *rows, ph_job *job);

/* The part of an unblinded proof that comes from the wires alone: the sums over A, over B and over
 * the private wires' points. It is a secret, which its owner wipes. */
typedef struct {
    ph_point a;
    ph_point b;
    ph_point c;
} ph_wire_sums;

/* Finds those of `count` witnesses of the key's circuit, in one pass over its points. */
ph_status ph_groth16_sum_wires(ph_wire_sums *sums, const ph_proving_key *key,
                               const ph_bit_values *witnesses, size_t count, ph_job *job);
/* The most resident memory that this takes under a job, beside the witnesses. */
uint64_t ph_groth16_summing_bytes(const ph_proving_key *key, ph_shared_size size,
                                  const ph_job *job);

/* As ph_groth16_prove, but it only has H left to find if `sums`, the witness's own, is not null. */
ph_status ph_groth16_prove_from_sums(ph_proof *proof, const ph_proving_key *key,
                                     const ph_wire_sums *sums, ph_scalar_source witness,
                                     const ph_row_source *rows, ph_job *job);

/* The most resident memory that a proof takes under a job, beside its witness and its row source.
 */
uint64_t ph_groth16_proving_bytes(const ph_proving_key *key, uint64_t wire_count, bool has_c,
                                  const ph_job *job);

/* The proof with r = s = 0, which needs no B in G1. It reveals the witness: only tests and
 * benchmarks may call this. */
ph_status ph_groth16_prove_unblinded(ph_proof *secret, const ph_proving_key *key,
                                     ph_scalar_source witness, const ph_row_source *rows,
                                     ph_job *job);

/* Closes the point sets and frees the verifying key. Accepts a key that is partly zero. */
void ph_proving_key_free(ph_proving_key *key);

#endif
