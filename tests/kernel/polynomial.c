#include "kernel/polynomial.h"

static void assert_reduced(const subject *s, const ph_scalar *values, size_t count)
{
    size_t reduced = 0;
    for (size_t i = 0; i < count; i++)
        reduced += ph_scalar_is_reduced_var(s->curve->fr, &values[i]);
    assert_int_equal(reduced, count);
}

big evaluate_coefficients(const subject *s, const ph_scalar *coefficients, size_t count,
                          ph_scalar point)
{
    assert_reduced(s, coefficients, count);
    ph_scalar sum = {{0}};
    for (size_t i = count; i-- > 0;) {
        s->curve->fr->mul(&sum, &sum, &point);
        s->curve->fr->add(&sum, &sum, &coefficients[i]);
    }
    return big_from_scalar(sum);
}

/* With x = point / shift, it is (x^n - 1)/n times the sum of values[i] / (x / root^i - 1). The sum
 * is kept as one fraction. */
big evaluate_values(const subject *s, const ph_scalar *values, const ph_qap *qap, ph_scalar shift,
                    ph_scalar point)
{
    const ph_scalar_field *field = s->curve->fr;
    const big r = s->reference.r;
    const uint64_t size = ph_qap_size(qap);
    assert_reduced(s, values, size);
    const big x = mod_div(big_from_scalar(point), big_from_scalar(shift), r);
    ph_scalar turned = big_to_scalar(mod_mul(x, big_power_of_two(256), r));
    ph_scalar numerator = {{0}};
    ph_scalar denominator = field->one;
    for (size_t i = size; i-- > 0;) {
        ph_scalar divisor;
        ph_scalar term;
        field->mul(&turned, &turned, &qap->root);
        field->sub(&divisor, &turned, &field->one);
        field->mul(&term, &values[i], &denominator);
        field->mul(&numerator, &numerator, &divisor);
        field->add(&numerator, &numerator, &term);
        field->mul(&denominator, &denominator, &divisor);
    }
    const big scale = mod_div(mod_sub(mod_pow(x, BIG(size), r), BIG(1), r), BIG(size), r);
    return mod_div(mod_mul(big_from_scalar(numerator), scale, r),
                   from_montgomery(s, big_from_scalar(denominator)), r);
}

ph_scalar random_scalar(const subject *s)
{
    return big_to_scalar(big_uniform_below(s->reference.r));
}

void fill_vector(const subject *s, ph_scalar *values, size_t count)
{
    enum { FRESH = 1021 };
    for (size_t i = 0; i < count; i++)
        values[i] = i < FRESH ? big_to_scalar(big_awkward_below(s->reference.r))
                              : values[random_below(FRESH)];
}

big from_montgomery(const subject *s, big value)
{
    return mod_div(value, big_power_of_two(256), s->reference.r);
}
