#include "groth16/basis.h"

enum { INVERSION_BATCH = 256 };

/* L_i(x) = (x^n - 1)/n * root^i/(x - root^i) */
ph_basis ph_basis_of_rows(const ph_scalar_field *field, const ph_qap *qap,
                          const ph_mont_scalar *tau)
{
    const ph_mont_scalar size = ph_mont_from_u64(field, ph_qap_size(qap));
    const ph_mont_scalar size_inverse = ph_mont_inverse_var(field, &size);
    ph_basis basis = {field,           true, *tau, qap->root, ph_qap_vanishing(qap, field, tau),
                      ph_qap_size(qap)};
    field->mont_mul(&basis.scale, &basis.scale, &size_inverse);
    return basis;
}

/* The prover's scalars times these must add up to h(tau) * (tau^n - 1)/delta. On the coset, h is
 * (ab - c)/(shift^n - 1), and its Lagrange polynomials are L_i(x/shift). */
ph_basis ph_basis_of_h(const ph_scalar_field *field, const ph_qap *qap, const ph_mont_scalar *tau,
                       const ph_mont_scalar *delta_inverse)
{
    ph_mont_scalar scale = ph_qap_vanishing(qap, field, tau);
    field->mont_mul(&scale, &scale, delta_inverse);
    if (qap->h_basis == PH_H_COEFFICIENTS)
        return (ph_basis){
            .field = field, .ratio = *tau, .scale = scale, .count = ph_qap_h_count(qap)};

    ph_mont_scalar point = ph_mont_inverse_var(field, &qap->shift);
    field->mont_mul(&point, &point, tau);
    ph_basis basis = ph_basis_of_rows(field, qap, &point);
    const ph_mont_scalar on_coset = ph_qap_vanishing(qap, field, &qap->shift);
    const ph_mont_scalar on_coset_inverse = ph_mont_inverse_var(field, &on_coset);
    field->mont_mul(&basis.scale, &basis.scale, &scale);
    field->mont_mul(&basis.scale, &basis.scale, &on_coset_inverse);
    return basis;
}

/* Kept out of line, so that ph_wipe_stack reaches its variables. */
static __attribute__((noinline)) void find_elements(const ph_basis *basis, ph_scalar *out,
                                                    uint64_t first, size_t count)
{
    const ph_scalar_field *field = basis->field;
    ph_scalar scale;
    field->from_montgomery(&scale, &basis->scale);
    ph_mont_scalar power = ph_mont_pow(field, &basis->ratio, first);
    for (size_t start = 0; start < count; start += INVERSION_BATCH) {
        const size_t length = ph_min(INVERSION_BATCH, count - start);
        ph_mont_scalar distances[INVERSION_BATCH] = {0};
        ph_mont_scalar inverses[INVERSION_BATCH];
        for (size_t i = 0; i < length; i++) {
            field->mixed_mul(&out[start + i], &scale, &power);
            if (basis->is_lagrange)
                field->mont_sub(&distances[i], &basis->point, &power);
            field->mont_mul(&power, &power, &basis->ratio);
        }
        if (!basis->is_lagrange)
            continue;
        field->invert_many_var(inverses, distances, length);
        for (size_t i = 0; i < length; i++)
            field->mixed_mul(&out[start + i], &out[start + i], &inverses[i]);
    }
}

static void read_basis(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    find_elements(data, out, first, count);
    ph_wipe_stack();
}

ph_scalar_source ph_basis_scalars(const ph_basis *basis)
{
    return (ph_scalar_source){.read = read_basis, .data = basis, .count = basis->count};
}
