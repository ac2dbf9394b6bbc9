/* Checks one series of a .ptau, in a single pass over its points and with no transform.
 *
 * For a random x, weighting point k by x^k gives f(tau), where f(y) is the sum of (xy)^k. That one
 * sum shows that each point is tau times the one before. Each Lagrange basis must give the same sum
 * when it is weighted by f's values on its domain, which have a closed form. Bad points pass with a
 * probability below 2^-220. */
#ifndef PH_CIRCOM_CEREMONY_PTAU_POWERS_H
#define PH_CIRCOM_CEREMONY_PTAU_POWERS_H

#include "circom/ptau.h"

/* The points are in their subgroup, and the file has a contribution, whose tau is the one meant.
 * Returns PH_INVALID, and names the section, if the check fails. */
ph_status ph_check_powers(const ph_ptau *ptau, ph_series series, const ph_cpu *cpu, ph_job *job);
uint64_t ph_check_powers_bytes(const ph_ptau *ptau, const ph_cpu *cpu, const ph_job *job);

#endif
