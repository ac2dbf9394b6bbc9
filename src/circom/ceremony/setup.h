/* Starts a ceremony: writes a circuit's initial key, byte for byte as snarkjs does. */
#ifndef PH_CIRCOM_CEREMONY_SETUP_H
#define PH_CIRCOM_CEREMONY_SETUP_H

#include "base/output.h"
#include "circom/ptau.h"
#include "circom/r1cs.h"

/* Leaves committing the output to the caller. `cpu` is for the circuit's curve. */
ph_status ph_ceremony_setup(ph_output *output, ph_ceremony_hash *circuit_hash, const ph_r1cs *r1cs,
                            const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job);

#endif
