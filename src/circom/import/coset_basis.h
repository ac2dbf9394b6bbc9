/* Turns the H points that go with h's coefficients into those of a .zkey. */
#ifndef PH_CIRCOM_IMPORT_COSET_BASIS_H
#define PH_CIRCOM_IMPORT_COSET_BASIS_H

#include "base/job.h"
#include "kernel/qap.h"

/* `points` has one point of G1 for each row of the domain. Point j is multiplied by coefficient j
 * of h beforehand, and by the value of ab - c at shift * root^j afterwards, to give the same sum.
 * This takes log_size / 2 scalar multiplications a point. */
ph_status ph_to_coset_basis(ph_point *points, const ph_qap *qap, const ph_curve *curve,
                            ph_job *job);

#endif
