#include "kernel/qap.h"

#include <assert.h>

/* generator^((r - 1) / 2^log_order) */
static ph_mont_scalar root_of_unity(const ph_scalar_field *field, uint64_t generator,
                                    unsigned log_order)
{
    ph_scalar exponent = field->modulus;
    exponent.word[0]--;
    for (size_t i = 0; i < PH_SCALAR_WORDS; i++) {
        const uint64_t above = i + 1 < PH_SCALAR_WORDS ? exponent.word[i + 1] : 0;
        exponent.word[i] = exponent.word[i] >> log_order | above << 1 << (63 - log_order);
    }
    ph_mont_scalar root = ph_mont_from_u64(field, generator);
    field->pow(&root, &root, &exponent);
    return root;
}

/* The shift is a square root of the root. The largest domain has none, and takes 5^2. */
ph_qap ph_qap_circom(const ph_curve *curve, unsigned log_size)
{
    assert(log_size <= curve->two_adicity);
    return (ph_qap){
        .log_size = log_size,
        .root = root_of_unity(curve->fr, 5, log_size),
        .shift = log_size < curve->two_adicity ? root_of_unity(curve->fr, 5, log_size + 1)
                                               : ph_mont_from_u64(curve->fr, 25),
        .h_basis = PH_H_COSET_VALUES,
    };
}

ph_qap ph_qap_bellperson(const ph_curve *curve, unsigned log_size)
{
    assert(log_size <= curve->two_adicity);
    return (ph_qap){
        .log_size = log_size,
        .root = root_of_unity(curve->fr, 7, log_size),
        .shift = ph_mont_from_u64(curve->fr, 7),
        .h_basis = PH_H_COEFFICIENTS,
    };
}

ph_mont_scalar ph_qap_vanishing(const ph_qap *qap, const ph_scalar_field *field,
                                const ph_mont_scalar *x)
{
    ph_mont_scalar value = ph_mont_pow(field, x, ph_qap_size(qap));
    field->mont_sub(&value, &value, &field->one);
    return value;
}
