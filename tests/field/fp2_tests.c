/* fp2.h and fp2_dot.h against GMP, for one base field and instruction set. */
#include "field/fp2_dot.h"
#include "field/template.h"

enum { ROUNDS = 2500, SLOW_ROUNDS = 50 };

static fp2 awkward_fp2(void)
{
    fp2 a;
    a.real = awkward_fp();
    a.imaginary = awkward_fp();
    return a;
}

static big2 plain(fp2 a)
{
    assert_true(fp2_is_reduced_var(&a));
    return (big2){mod_div(big_from_fp(a.real), RADIX, P),
                  mod_div(big_from_fp(a.imaginary), RADIX, P)};
}

static void assert_fp2_equal(fp2 actual, big2 expected)
{
    const big2 value = plain(actual);
    assert_big_equal(value.real, expected.real);
    assert_big_equal(value.imaginary, expected.imaginary);
}

static void check_binary(void (*actual)(fp2 *, const fp2 *, const fp2 *),
                         big2 (*expected)(big2, big2, big))
{
    for (int i = 0; i < ROUNDS; i++) {
        fp2 operands[2];
        operands[0] = awkward_fp2();
        operands[1] = awkward_fp2();
        const big2 result = expected(plain(operands[0]), plain(operands[1]), P);
        actual(&operands[i % 2], &operands[0], &operands[1]);
        assert_fp2_equal(operands[i % 2], result);
    }
}

static void check_unary(void (*actual)(fp2 *, const fp2 *), big2 (*expected)(big2), int rounds)
{
    for (int i = 0; i < rounds; i++) {
        fp2 a = i == 0 ? (fp2){FP_ZERO, FP_ZERO} : awkward_fp2();
        const big2 result = expected(plain(a));
        actual(&a, &a);
        assert_fp2_equal(a, result);
    }
}

static big2 negative(big2 a)
{
    return (big2){mod_neg(a.real, P), mod_neg(a.imaginary, P)};
}

static big2 conjugate(big2 a)
{
    return (big2){a.real, mod_neg(a.imaginary, P)};
}

static big2 square(big2 a)
{
    return big2_mul(a, a, P);
}

static big2 inverse(big2 a)
{
    return big2_div((big2){BIG(1), BIG(0)}, a, P);
}

static void sums_match_gmp(void **state)
{
    (void)state;
    check_binary(fp2_add, big2_add);
    check_binary(fp2_sub, big2_sub);
    check_unary(fp2_neg, negative, SLOW_ROUNDS);
    check_unary(fp2_conjugate, conjugate, SLOW_ROUNDS);
}

static void products_match_gmp(void **state)
{
    (void)state;
    check_binary(fp2_mul, big2_mul);
    check_unary(fp2_sqr, square, ROUNDS);
}

/* Odd rounds make both factors of all six products in the imaginary part nearly p, with random low
 * words. On BN254 that part then often needs its second subtraction of p. */
static void dot_products_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        fp2_term terms[3];
        fp2_factor factors[3];
        big2 expected = {BIG(0), BIG(0)};
        for (int k = 0; k < 3; k++) {
            fp2 factor = awkward_fp2();
            terms[k].value = awkward_fp2();
            if (i % 2 == 1) {
                const big large = big_sub(P, big_add(BIG(random_word()), BIG(1)));
                terms[k].value = (fp2){fp_from_big(large), FP_ZERO};
                factor = (fp2){fp_from_big(large), fp_from_big(big_sub(large, BIG(1)))};
            }
            fp2_term_finish(&terms[k]);
            fp2_factor_init(&factors[k], &factor);
            expected = big2_add(expected, big2_mul(plain(terms[k].value), plain(factor), P), P);
        }
        fp2 sum;
        fp2_dot(&sum, factors, &terms[0], &terms[1], &terms[2]);
        assert_fp2_equal(sum, expected);
    }
}

static void inverses_match_gmp(void **state)
{
    (void)state;
    check_unary(fp2_invert, inverse, SLOW_ROUNDS);
    check_unary(fp2_invert_var, inverse, ROUNDS);
}

static void comparisons_see_both_parts(void **state)
{
    (void)state;
    const fp2 zero = {FP_ZERO, FP_ZERO};
    const fp2 unreduced[] = {{FP_MODULUS, FP_ZERO}, {FP_ZERO, FP_MODULUS}};
    assert_true(fp2_is_zero(&zero));
    for (size_t i = 0; i < PH_LENGTH(unreduced); i++) {
        assert_false(fp2_is_reduced_var(&unreduced[i]));
        assert_false(fp2_is_zero(&unreduced[i]));
        assert_false(fp2_equal(&unreduced[i], &zero));
        assert_true(fp2_equal(&unreduced[i], &unreduced[i]));
    }
}

static const struct CMUnitTest TESTS[] = {
    cmocka_unit_test(sums_match_gmp),
    cmocka_unit_test(products_match_gmp),
    cmocka_unit_test(dot_products_match_gmp),
    cmocka_unit_test(inverses_match_gmp),
    cmocka_unit_test(comparisons_see_both_parts),
};

EXPORT_TESTS(fp2_tests, TESTS);
