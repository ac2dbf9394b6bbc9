/* Checks that a .ptau holds what its contributions give. */
#ifndef PH_CIRCOM_CEREMONY_VERIFY_PTAU_H
#define PH_CIRCOM_CEREMONY_VERIFY_PTAU_H

#include "circom/ptau.h"

/* Returns PH_INVALID if a check fails, with a message that says which. */
ph_status ph_verify_ptau(const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job);

#endif
