/* How a key's maker turned constraints into polynomials. Provers must do the same. */
#ifndef PH_KERNEL_QAP_H
#define PH_KERNEL_QAP_H

#include "curve/curve.h"

/* What the key's H points are multiplied by, with h = (ab - c)/(X^n - 1). */
typedef enum {
    PH_H_COSET_VALUES, /* The n values of ab - c at shift * root^i. */
    PH_H_COEFFICIENTS, /* The n - 1 coefficients of h. */
} ph_h_basis;

/* Row i sits at root^i, for i below n = 2^log_size. */
typedef struct {
    unsigned log_size;
    ph_mont_scalar root;
    ph_mont_scalar shift; /* Outside the domain. */
    ph_h_basis h_basis;
} ph_qap;

/* For log_size up to the curve's two_adicity. */
ph_qap ph_qap_circom(const ph_curve *curve, unsigned log_size);
ph_qap ph_qap_bellperson(const ph_curve *curve, unsigned log_size);

static inline uint64_t ph_qap_size(const ph_qap *qap)
{
    return ph_power_of_two(qap->log_size);
}

static inline uint64_t ph_qap_h_count(const ph_qap *qap)
{
    return ph_qap_size(qap) - (qap->h_basis == PH_H_COEFFICIENTS);
}

/* x^n - 1 */
ph_mont_scalar ph_qap_vanishing(const ph_qap *qap, const ph_scalar_field *field,
                                const ph_mont_scalar *x);

#endif
