/* The key that a circuit and a .ptau give before any contribution. Its gamma and delta are one. */
#ifndef PH_CIRCOM_CEREMONY_INITIAL_KEY_H
#define PH_CIRCOM_CEREMONY_INITIAL_KEY_H

#include "base/limit.h"
#include "circom/ptau.h"
#include "circom/zkey_circuit.h"

/* Takes the key's points. A part comes in one or more runs, the first of which may be empty. */
typedef struct {
    ph_status (*take)(void *data, ph_key_part part, uint64_t first, const ph_point_source *points,
                      ph_job *job);
    ph_memory_need *bytes; /* The most that the taker allocates, at any time. */
    void *data;
} ph_part_taker;

typedef struct {
    const ph_ptau *ptau;
    const ph_cpu *cpu;
    ph_part_taker taker;
    ph_zkey_circuit circuit;
    ph_key_constants constants;
    uint64_t sum_bytes; /* The memory for a run of points. */
} ph_initial_key;

/* Checks that the files go together, and that the work fits the job's memory limit. Borrows both.
 */
ph_status ph_initial_key_open(ph_initial_key *key, const ph_r1cs *r1cs, const ph_ptau *ptau,
                              const ph_cpu *cpu, ph_part_taker taker, ph_job *job);
void ph_initial_key_close(ph_initial_key *key);

/* Gives the taker every part, in the order that snarkjs writes them, and finds the circuit hash.
 * `early_hash` may be null, or else gets the hash that snarkjs found before 0.7. */
ph_status ph_initial_key_derive(const ph_initial_key *key, ph_ceremony_hash *circuit_hash,
                                ph_ceremony_hash *early_hash, ph_job *job);

/* The constants and H depend only on the .ptau. */
ph_status ph_initial_constants(ph_key_constants *constants, const ph_ptau *ptau, ph_error *error);

typedef struct {
    const ph_ptau *ptau;
    uint64_t domain_size;
} ph_initial_h;

/* Borrows `h`. */
ph_point_source ph_initial_h_points(const ph_initial_h *h);

#endif
