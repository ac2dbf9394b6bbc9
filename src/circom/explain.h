/* Prints a constraint for a person. */
#ifndef PH_CIRCOM_EXPLAIN_H
#define PH_CIRCOM_EXPLAIN_H

#include "circom/r1cs.h"

#include <stdio.h>

/* Prints the constraint in the names of the .sym, or by wire numbers if `symbols` is null or cannot
 * be used. If `witness` is not null, the values of its wires follow. */
ph_status ph_explain_constraint(FILE *out, const ph_r1cs *r1cs, uint64_t row,
                                const ph_input *symbols, const ph_scalar *witness, ph_job *job);

#endif
