/* Checks that a key is an initial key with exactly the contributions that it records.
 *
 * Each function returns PH_INVALID if a check fails, with a message that says which. The .ptau is
 * taken on trust. `cpu` is for the key's curve. */
#ifndef PH_CIRCOM_CEREMONY_VERIFY_KEY_H
#define PH_CIRCOM_CEREMONY_VERIFY_KEY_H

#include "circom/key_history.h"
#include "circom/ptau.h"
#include "circom/r1cs.h"

typedef struct {
    ph_zkey_file file;
    ph_key_history history;
} ph_ceremony_key;

/* Derives the initial key again. */
ph_status ph_verify_key_from_circuit(const ph_ceremony_key *key, const ph_r1cs *r1cs,
                                     const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job);

ph_status ph_verify_key_from_initial(const ph_ceremony_key *key, const ph_ceremony_key *initial,
                                     const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job);

/* Only what needs no other file. It does not show that the key is for any particular circuit. */
ph_status ph_verify_key_alone(const ph_ceremony_key *key, const ph_cpu *cpu, ph_job *job);

#endif
