/* fp.h against GMP, for one field and instruction set. */
#include "field/template.h"

enum { ROUNDS = 2500, SLOW_ROUNDS = 50 };

static void sums_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fp a = awkward_fp();
        const fp b = awkward_fp();
        fp r = a;
        fp_add(&r, &r, &b);
        assert_fp_equal(r, mod_add(big_from_fp(a), big_from_fp(b), P));
        r = b;
        fp_sub(&r, &a, &r);
        assert_fp_equal(r, mod_sub(big_from_fp(a), big_from_fp(b), P));
        fp_neg(&r, &a);
        assert_fp_equal(r, mod_neg(big_from_fp(a), P));
    }
}

static void reduction_takes_values_below_2p(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const big value = big_awkward_below(big_add(P, P));
        fp r = fp_from_big(value);
        assert_int_equal(fp_is_reduced_var(&r), big_less(value, P));
        fp_reduce_once(&r, &r);
        assert_fp_equal(r, mod_reduce(value, P));
    }
}

static void products_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        fp a = awkward_fp();
        fp b = awkward_fp();
        const big x = big_from_fp(a);
        const big y = big_from_fp(b);
        fp_mul(&b, &a, &b);
        assert_fp_equal(b, montgomery_product(x, y, RADIX));
        fp_sqr(&a, &a);
        assert_fp_equal(a, montgomery_product(x, x, RADIX));
    }
}

static void small_multiples_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < 4 * ROUNDS; i++) {
        const big k = BIG((uint64_t)i % 16);
        fp a = awkward_fp();
        const big product = mod_mul(k, big_from_fp(a), P);
        /* The quotient is hardest to estimate when the sum is near a multiple of p. */
        const big near = mod_sub(BIG(random_below(3)), big_add(product, BIG(1)), P);
        const big b = i % 3 == 0 ? near : big_awkward_below(big_add(P, BIG(1)));
        const fp addend = fp_from_big(b);
        fp_mul_small_add(&a, k.word[0], &a, &addend);
        assert_fp_equal(a, mod_add(product, b, P));
    }
}

static void montgomery_form_is_times_the_radix(void **state)
{
    (void)state;
    assert_fp_equal(FP_ONE, mod_reduce(RADIX, P));
    for (int i = 0; i < ROUNDS; i++) {
        const fp plain = awkward_fp();
        fp r;
        fp_to_montgomery(&r, &plain);
        assert_fp_equal(r, mod_mul(big_from_fp(plain), RADIX, P));
        fp_from_montgomery(&r, &r);
        assert_fp_equal(r, big_from_fp(plain));
    }
}

static void comparing_and_copying_see_every_bit(void **state)
{
    (void)state;
    assert_true(fp_is_zero(&FP_ZERO));
    for (size_t bit = 0; bit < FP_BITS; bit++) {
        const fp single = fp_from_big(big_power_of_two(bit));
        fp target = FP_ZERO;
        fp_copy_if(&target, &single, ph_mask(0));
        assert_true(fp_is_zero(&target));
        assert_false(fp_equal(&target, &single));
        fp_copy_if(&target, &single, ph_mask(1));
        assert_false(fp_is_zero(&target));
        assert_true(fp_equal(&target, &single));
    }
}

static void powers_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < SLOW_ROUNDS; i++) {
        const big exponent = big_awkward_below(RADIX);
        fp r = awkward_fp();
        const big base = mod_div(big_from_fp(r), RADIX, P);
        fp_pow(&r, &r, exponent.word, big_bit_length(exponent));
        assert_fp_equal(r, mod_mul(mod_pow(base, exponent, P), RADIX, P));
    }
}

static void check_inverses(void (*invert)(fp *, const fp *), int rounds)
{
    for (int i = 0; i < rounds; i++) {
        const big value = i < 2 ? BIG((uint64_t)i) : big_awkward_below(P);
        fp r = fp_from_big(value);
        invert(&r, &r);
        assert_fp_equal(r, montgomery_inverse(value, RADIX));
    }
}

static void inverses_match_gmp(void **state)
{
    (void)state;
    check_inverses(fp_invert, SLOW_ROUNDS);
    check_inverses(fp_invert_var, ROUNDS);
}

/* A damaged key can bring any words here. */
static void the_quick_inverse_takes_unreduced_values(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const big value = i == 0 ? P : big_awkward_below(RADIX);
        fp r;
        ph_invert_var(r.word, value.word, FP_MODULUS.word, FP_WORDS, FP_NEGATED_INVERSE);
        assert_true(fp_is_reduced_var(&r));
        if (!big_is_zero(mod_reduce(value, P)))
            assert_fp_equal(r, mod_div(BIG(1), value, P));
    }
}

static void batched_inverses_match_gmp(void **state)
{
    (void)state;
    fp values[9];
    fp inverses[PH_LENGTH(values)];
    for (size_t count = 1; count <= PH_LENGTH(values); count++) {
        values[count - 1] = awkward_nonzero_fp();
        fp_invert_many_var(inverses, values, count);
        for (size_t i = 0; i < count; i++)
            assert_fp_equal(inverses[i], montgomery_inverse(big_from_fp(values[i]), RADIX));
    }
}

static const struct CMUnitTest TESTS[] = {
    cmocka_unit_test(sums_match_gmp),
    cmocka_unit_test(reduction_takes_values_below_2p),
    cmocka_unit_test(products_match_gmp),
    cmocka_unit_test(small_multiples_match_gmp),
    cmocka_unit_test(montgomery_form_is_times_the_radix),
    cmocka_unit_test(comparing_and_copying_see_every_bit),
    cmocka_unit_test(powers_match_gmp),
    cmocka_unit_test(inverses_match_gmp),
    cmocka_unit_test(the_quick_inverse_takes_unreduced_values),
    cmocka_unit_test(batched_inverses_match_gmp),
};

EXPORT_TESTS(fp_tests, TESTS);
