#include "assay/stats/comparison.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define SERIES(...)                                                                                \
    {(const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)}

static void the_sequence_factor_matches_its_vectors(void **state)
{
    (void)state;
    assert_true(fabs(as_sequence_factor(6, 0.05) - (5.9401)) < 5e-5);
    assert_true(fabs(as_sequence_factor(10, 0.05) - (1.6639)) < 5e-5);
    assert_true(fabs(as_sequence_factor(100, 0.05) - (0.1131)) < 5e-5);
    for (size_t count = 0; count < 4; count++)
        assert_true(isinf(as_sequence_factor(count, 0.05)));
}

/* The expected figures are Fieller's formula in its textbook form, with variances divided by n. */
static void the_sequence_follows_its_formula(void **state)
{
    (void)state;
    const as_series arms[] = {SERIES(9, 11, 9, 11, 9, 11), SERIES(7, 9, 8, 8, 7, 9)};
    const as_comparison c = as_compare(arms, AS_SEQUENTIAL, 0.05);
    const double k = as_sequence_factor(6, 0.05);
    const double x = 100 - k;
    const double y = 80 - k * 2 / 3;
    const double z = 64 - k * 2 / 3;
    assert_true(fabs(c.difference.low - (-2 - sqrt(k / 3))) < 1e-6);
    assert_true(fabs(c.difference.high - (-2 + sqrt(k / 3))) < 1e-6);
    assert_true(fabs(c.ratio.low - ((y - sqrt(y * y - x * z)) / x)) < 1e-6);
    assert_true(fabs(c.ratio.high - ((y + sqrt(y * y - x * z)) / x)) < 1e-6);
}

static void a_pair_with_a_missing_value_is_left_out(void **state)
{
    (void)state;
    const as_series arms[] = {SERIES(2, NAN, 2, 100), SERIES(1, 50, 1, NAN)};
    const as_comparison c = as_compare(arms, AS_FIXED, 0.05);
    assert_int_equal(c.count[AS_BASELINE], 2);
    assert_true(c.ratio.low == 0.5 && c.ratio.high == 0.5);
}

static void a_baseline_that_may_be_zero_bounds_no_ratio(void **state)
{
    (void)state;
    const as_series arms[] = {SERIES(-1, 0, 2), SERIES(5, 6, 7)};
    for (as_design design = AS_FIXED; design <= AS_UNPAIRED; design++) {
        const as_comparison c = as_compare(arms, design, 0.05);
        assert_true(isinf(c.ratio.low) && isinf(c.ratio.high) && c.difference.low > 0);
    }
}

static void outliers_are_counted_and_kept(void **state)
{
    (void)state;
    const as_spread spread = as_find_spread((as_series)SERIES(2, 1, 3, NAN, 2, 1, 3, 2, 66));
    assert_int_equal(spread.count, 8);
    assert_int_equal(spread.outliers, 1);
    assert_true(fabs(spread.mean - (10)) < 1e-6);
    assert_true(spread.least == 1 && spread.median == 2 && spread.most == 66);
}

static void few_runs_exclude_only_common_stalls(void **state)
{
    (void)state;
    assert_true(fabs(as_unseen_rate(10) - (0.2589)) < 5e-5);
    assert_true(as_unseen_rate(58) > 0.05 && as_unseen_rate(59) < 0.05);
}

static void the_normal_quantile_matches_its_tables(void **state)
{
    (void)state;
    assert_true(fabs(as_normal_critical(0.05) - 1.959963985) < 1e-8);
    assert_true(fabs(as_normal_critical(1e-9) - 6.109410205) < 1e-8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sequence_factor_matches_its_vectors),
        cmocka_unit_test(the_sequence_follows_its_formula),
        cmocka_unit_test(a_pair_with_a_missing_value_is_left_out),
        cmocka_unit_test(a_baseline_that_may_be_zero_bounds_no_ratio),
        cmocka_unit_test(outliers_are_counted_and_kept),
        cmocka_unit_test(few_runs_exclude_only_common_stalls),
        cmocka_unit_test(the_normal_quantile_matches_its_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
