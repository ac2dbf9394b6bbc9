#include "groth16/basis.h"

#include "groth16/random.h"

enum { INVERSION_BATCH = 256 };

/* L_i(x) = (x^n - 1)/n * root^i/(x - root^i) */
ph_basis ph_basis_of_rows(const ph_scalar_field *field, const ph_qap *qap, const ph_scalar *tau)
{
    const ph_scalar size = ph_scalar_from_u64(field, ph_qap_size(qap));
    const ph_scalar size_inverse = ph_scalar_inverse_var(field, &size);
    ph_basis basis = {field,           true, *tau, qap->root, ph_qap_vanishing(qap, field, tau),
                      ph_qap_size(qap)};
    field->mul(&basis.scale, &basis.scale, &size_inverse);
    return basis;
}

/* The prover's scalars times these must add up to h(tau) * (tau^n - 1)/delta. On the coset, h is
 * (ab - c)/(shift^n - 1), and its Lagrange polynomials are L_i(x/shift). */
ph_basis ph_basis_of_h(const ph_scalar_field *field, const ph_qap *qap, const ph_scalar *tau,
                       const ph_scalar *delta_inverse)
{
    ph_scalar scale = ph_qap_vanishing(qap, field, tau);
    field->mul(&scale, &scale, delta_inverse);
    if (qap->h_basis == PH_H_COEFFICIENTS)
        return (ph_basis){
            .field = field, .ratio = *tau, .scale = scale, .count = ph_qap_h_count(qap)};

    ph_scalar point = ph_scalar_inverse_var(field, &qap->shift);
    field->mul(&point, &point, tau);
    ph_basis basis = ph_basis_of_rows(field, qap, &point);
    const ph_scalar on_coset = ph_qap_vanishing(qap, field, &qap->shift);
    const ph_scalar on_coset_inverse = ph_scalar_inverse_var(field, &on_coset);
    field->mul(&basis.scale, &basis.scale, &scale);
    field->mul(&basis.scale, &basis.scale, &on_coset_inverse);
    return basis;
}

static __attribute__((noinline)) void divide_by_distances(const ph_basis *basis, ph_scalar *powers,
                                                          size_t count)
{
    ph_scalar distances[INVERSION_BATCH] = {0};
    ph_scalar inverses[INVERSION_BATCH];
    for (size_t i = 0; i < count; i++)
        basis->field->sub(&distances[i], &basis->point, &powers[i]);
    basis->field->invert_many_var(inverses, distances, count);
    for (size_t i = 0; i < count; i++)
        basis->field->mul(&powers[i], &powers[i], &inverses[i]);
}

static void read_basis(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const ph_basis *basis = data;
    const ph_scalar_field *field = basis->field;
    for (size_t i = 0; i < count; i++) {
        if (i == 0)
            out[0] = ph_scalar_pow(field, &basis->ratio, first);
        else
            field->mul(&out[i], &out[i - 1], &basis->ratio);
    }
    for (size_t i = 0; basis->is_lagrange && i < count; i += INVERSION_BATCH)
        divide_by_distances(basis, out + i, ph_min(INVERSION_BATCH, count - i));
    ph_scalar plain_scale;
    field->from_montgomery(&plain_scale, &basis->scale);
    for (size_t i = 0; i < count; i++)
        field->mul(&out[i], &out[i], &plain_scale);
    explicit_bzero(&plain_scale, sizeof plain_scale);
    ph_wipe_stack();
}

ph_scalar_source ph_basis_scalars(const ph_basis *basis)
{
    return (ph_scalar_source){.read = read_basis, .data = basis, .count = basis->count};
}
