/* A QAP's basis polynomials at a secret point, computed a block at a time instead of stored. */
#ifndef PH_GROTH16_BASIS_H
#define PH_GROTH16_BASIS_H

#include "kernel/qap.h"
#include "kernel/sources.h"

/* Element i is scale * ratio^i, divided by (point - ratio^i) for a Lagrange basis. It holds
 * secrets, so its owner wipes it. */
typedef struct {
    const ph_scalar_field *field;
    bool is_lagrange;
    ph_mont_scalar point;
    ph_mont_scalar ratio;
    ph_mont_scalar scale;
    uint64_t count;
} ph_basis;

/* In both functions, tau is in neither the domain nor its coset. */

/* The Lagrange polynomials of the rows, at tau. */
ph_basis ph_basis_of_rows(const ph_scalar_field *field, const ph_qap *qap,
                          const ph_mont_scalar *tau);

/* The logarithms of the H points. */
ph_basis ph_basis_of_h(const ph_scalar_field *field, const ph_qap *qap, const ph_mont_scalar *tau,
                       const ph_mont_scalar *delta_inverse);

ph_scalar_source ph_basis_scalars(const ph_basis *basis);

#endif
