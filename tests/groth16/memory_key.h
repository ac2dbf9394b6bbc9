/* A key for the test circuit, held where a test can doctor it. */
#ifndef PH_TESTS_MEMORY_KEY_H
#define PH_TESTS_MEMORY_KEY_H

#include "groth16/circuit.h"
#include "groth16/setup.h"

typedef struct {
    ph_point points[WIRE_COUNT];
    size_t count;
    size_t point_bytes;
} key_array;

/* It can be copied. */
typedef struct {
    ph_qap qap;
    ph_key_constants constants;
    key_array parts[PH_PART_COUNT];
} memory_key;

void memory_key_set_up(memory_key *key, subject *s, ph_qap qap);

/* The result borrows `key`, and has not been checked. Free it with ph_proving_key_free. */
ph_proving_key memory_key_open(const memory_key *key, const ph_backend *backend, ph_job *job);

/* One key for each curve, made on first use. */
const memory_key *shared_key(subject *s);

/* Opens the key, proves, and checks that a failure left no trace in `proof`. */
ph_status prove_with(ph_proof *proof, subject *s, const memory_key *key, const circuit *c);
ph_status verify_with(subject *s, const memory_key *key, const ph_proof *proof, const circuit *c);
ph_proof unblinded_proof(const ph_backend *backend, const memory_key *key, const circuit *c,
                         ph_job *job);

#endif
