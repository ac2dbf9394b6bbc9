/* Each wire's polynomials in A, B and C at a secret point, found on all of a job's threads. */
#ifndef PH_GROTH16_EVALUATION_H
#define PH_GROTH16_EVALUATION_H

#include "groth16/basis.h"
#include "groth16/constraints.h"

typedef struct {
    ph_scalar *sums; /* One for each wire, or null to skip the side. Sides may share them. */
    const ph_mont_scalar *factor; /* Optional. */
} ph_side_target;

/* Adds each side's values, times its factor, to its sums. Each public wire also gets a row of its
 * own in A, after the constraints, which makes their polynomials independent. The working memory
 * and the threads' stacks are wiped. */
ph_status ph_evaluate_wires(const ph_side_target targets[3], const ph_constraint_source *source,
                            const ph_basis *row_basis, ph_job *job);

/* The working memory, apart from what the source takes. */
size_t ph_evaluation_bytes(const ph_job *job);

#endif
