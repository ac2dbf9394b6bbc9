/* What ph_scalar_field adds to fp.h: two types of scalar, and linear combinations. */
#include "support/testing.h"

enum { WIRES = 5, MOST_TERMS = 12, STRIDE = PH_TERM_BYTES + 3 };

static void linear_combinations_match_gmp(void **state)
{
    const subject *s = *state;
    const big r = s->reference.r;
    const big scale = mod_div(BIG(1), mod_mul(big_power_of_two(256), big_power_of_two(256), r), r);
    ph_scalar values[WIRES] = {0};
    for (size_t wire = 1; wire < WIRES; wire++)
        values[wire] = big_to_scalar(big_awkward_below(r));

    uint8_t records[MOST_TERMS][STRIDE] = {0};
    big dot = BIG(0);
    for (size_t count = 0; count < MOST_TERMS; count++) {
        const ph_terms terms = {(const uint8_t *)records, STRIDE, count};
        ph_mont_scalar sum;
        s->curve->fr->dot_var(&sum, &terms, values);
        assert_big_equal(big_from_mont(sum, r), mod_mul(dot, scale, r));

        const uint32_t wire = (uint32_t)(count * 3 % WIRES);
        const big coefficient = big_awkward_below(r);
        memcpy(records[count], &wire, sizeof wire);
        big_to_words(records[count] + sizeof wire, PH_SCALAR_WORDS, coefficient);
        dot = big_add(dot, mod_mul(coefficient, big_from_scalar(values[wire]), r));
    }
}

static void each_operation_keeps_its_forms(void **state)
{
    const subject *s = *state;
    const ph_scalar_field *field = s->curve->fr;
    const big r = s->reference.r;
    for (int i = 0; i < 100; i++) {
        const big x = big_awkward_below(r);
        const big y = big_awkward_below(r);
        const ph_scalar plain[2] = {big_to_scalar(x), big_to_scalar(y)};
        ph_mont_scalar mont[2];
        for (size_t k = 0; k < 2; k++)
            field->to_montgomery(&mont[k], &plain[k]);
        const big expected[3] = {mod_add(x, y, r), mod_sub(x, y, r), mod_mul(x, y, r)};
        ph_scalar as_plain[3];
        ph_mont_scalar as_mont[3];
        field->add(&as_plain[0], &plain[0], &plain[1]);
        field->sub(&as_plain[1], &plain[0], &plain[1]);
        field->mixed_mul(&as_plain[2], &plain[0], &mont[1]);
        field->mont_add(&as_mont[0], &mont[0], &mont[1]);
        field->mont_sub(&as_mont[1], &mont[0], &mont[1]);
        field->mont_mul(&as_mont[2], &mont[0], &mont[1]);
        for (size_t k = 0; k < 3; k++) {
            assert_big_equal(big_from_scalar(as_plain[k]), expected[k]);
            assert_big_equal(big_from_mont(as_mont[k], r), expected[k]);
        }
        assert_big_equal(big_from_scalar(ph_mont_times_radix(&mont[0])),
                         mod_mul(x, big_power_of_two(256), r));
    }
}

static void bit_lengths_match_gmp(void **state)
{
    const subject *s = *state;
    for (int i = 0; i < 1000; i++) {
        const big value = big_awkward_below(s->reference.r);
        const ph_scalar scalar = big_to_scalar(value);
        assert_int_equal(ph_scalar_bit_length_var(&scalar), big_bit_length(value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_combinations_match_gmp),
        cmocka_unit_test(each_operation_keeps_its_forms),
        cmocka_unit_test(bit_lengths_match_gmp),
    };
    return RUN_ON(ON_PORTABLE | ON_ADX, tests) != 0;
}
