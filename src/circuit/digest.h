/* The constraint digest, which two circuits share only if they are equal row for row. */
#ifndef PH_CIRCUIT_DIGEST_H
#define PH_CIRCUIT_DIGEST_H

#include "groth16/constraints.h"

typedef struct {
    char hex[65];
} ph_digest;

/* What bellperson's TestConstraintSystem::hash gives, for sides whose terms are merged, nonzero and
 * in order. Rows are hashed as they go by. */
ph_status ph_constraints_digest(ph_digest *digest, const ph_constraint_source *source, ph_job *job);

#endif
