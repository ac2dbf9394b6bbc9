#include "kernel/polynomial.h"

big evaluate_coefficients(const subject *s, const ph_mont_scalar *coefficients, size_t count,
                          ph_mont_scalar point)
{
    assert_true(ph_mont_are_reduced_var(s->curve->fr, coefficients, count));
    ph_mont_scalar sum = {{0}};
    for (size_t i = count; i-- > 0;) {
        s->curve->fr->mont_mul(&sum, &sum, &point);
        s->curve->fr->mont_add(&sum, &sum, &coefficients[i]);
    }
    return value_of(s, sum);
}

/* With x = point / shift, it is (x^n - 1)/n times the sum of values[i] / (x / root^i - 1). The sum
 * is kept as one fraction. */
big evaluate_values(const subject *s, const ph_mont_scalar *values, const ph_qap *qap,
                    ph_mont_scalar shift, ph_mont_scalar point)
{
    const ph_scalar_field *field = s->curve->fr;
    const big r = s->reference.r;
    const uint64_t size = ph_qap_size(qap);
    assert_true(ph_mont_are_reduced_var(s->curve->fr, values, size));
    const big x = mod_div(value_of(s, point), value_of(s, shift), r);
    ph_mont_scalar turned = big_to_mont(x, r);
    ph_mont_scalar numerator = {{0}};
    ph_mont_scalar denominator = field->one;
    for (size_t i = size; i-- > 0;) {
        ph_mont_scalar divisor;
        ph_mont_scalar term;
        field->mont_mul(&turned, &turned, &qap->root);
        field->mont_sub(&divisor, &turned, &field->one);
        field->mont_mul(&term, &values[i], &denominator);
        field->mont_mul(&numerator, &numerator, &divisor);
        field->mont_add(&numerator, &numerator, &term);
        field->mont_mul(&denominator, &denominator, &divisor);
    }
    const big scale = mod_div(mod_sub(mod_pow(x, BIG(size), r), BIG(1), r), BIG(size), r);
    return mod_div(mod_mul(value_of(s, numerator), scale, r), value_of(s, denominator), r);
}

ph_mont_scalar random_scalar(const subject *s)
{
    return big_to_mont(big_uniform_below(s->reference.r), s->reference.r);
}

/* It is the stored words that are awkward, since those are what the kernels add and multiply. */
void fill_vector(const subject *s, ph_mont_scalar *values, size_t count)
{
    enum { FRESH = 1021 };
    for (size_t i = 0; i < count; i++) {
        if (i < FRESH)
            big_to_words(values[i].word, PH_SCALAR_WORDS, big_awkward_below(s->reference.r));
        else
            values[i] = values[random_below(FRESH)];
    }
}

big value_of(const subject *s, ph_mont_scalar scalar)
{
    return big_from_mont(scalar, s->reference.r);
}
