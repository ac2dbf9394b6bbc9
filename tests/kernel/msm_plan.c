#include "kernel/msm_plan.h"
#include "support/testing.h"

static void folding_takes_the_smaller_of_a_scalar_and_its_negative(void **state)
{
    const subject *s = *state;
    const big r = s->reference.r;
    for (int i = 0; i < 2000; i++) {
        const big value = big_awkward_below(r);
        const bool is_above_half = big_less(big_shift_down(r, 1), value);
        ph_scalar scalar = big_to_scalar(value);
        assert_int_equal(ph_fold_scalar(&scalar, &s->curve->fr->modulus), is_above_half);
        assert_big_equal(big_from_scalar(scalar), is_above_half ? big_sub(r, value) : value);
        assert_in_range(ph_scalar_bit_length_var(&scalar), 0, PH_LONGEST_FOLDED);
    }
}

static void check_digits(big value, unsigned window_count, unsigned longest)
{
    const ph_scalar folded = big_to_scalar(value);
    const ph_scalar prepared = ph_prepare_digits(&folded, false);
    const ph_scalar negated = ph_prepare_digits(&folded, true);
    const size_t length = big_bit_length(value);
    big sums[2] = {BIG(0), value}; /* Each side has the digits of one sign. */
    for (unsigned i = 0; i < window_count; i++) {
        const ph_window window = ph_window_at(i, window_count, longest);
        const int32_t digit = ph_digit(&prepared, window);
        assert_int_equal(ph_digit(&negated, window), -digit);
        const uint64_t size = (uint64_t)__builtin_abs(digit);
        assert_true(size <= (window.position > length ? 0 : ph_window_buckets(window)));
        sums[digit < 0] = big_add(sums[digit < 0], big_shift_up(BIG(size), window.position));
    }
    assert_big_equal(sums[0], sums[1]);
}

static void digits_recompose_in_every_layout(void **state)
{
    (void)state;
    for (unsigned longest = 1; longest <= PH_LONGEST_FOLDED; longest++) {
        const big bound = big_power_of_two(longest);
        for (unsigned count = (unsigned)ph_divide_up(longest + 1, PH_WIDEST_WINDOW);
             count <= longest / 2 + 1; count++) {
            check_digits(big_sub(bound, BIG(1)), count, longest);
            check_digits(big_awkward_below(bound), count, longest);
        }
    }
}

static void check_plan(const ph_length_counts *counts, uint64_t count, unsigned longest,
                       unsigned threads, bool is_lean)
{
    ph_msm_plan plan;
    const ph_msm_setting setting = {threads, 64U << random_below(3), is_lean};
    ph_msm_plan_choose(&plan, counts, setting);
    assert_true(!plan.splits || (longest > PH_HALF_BITS && !is_lean));
    longest = plan.splits ? PH_HALF_BITS : longest;
    assert_in_range(plan.window_count, longest > 0, longest > 0 ? longest / 2 + 1 : 0);
    size_t slices = 0;
    size_t buckets = 0;
    for (unsigned i = 0; i < plan.window_count; i++) {
        const ph_window expected = ph_window_at(i, plan.window_count, longest);
        assert_memory_equal(&plan.windows[i], &expected, sizeof expected);
        assert_in_range(plan.windows[i].width, 1, PH_WIDEST_WINDOW);
        assert_in_range(plan.slices[i], 1, threads);
        slices += plan.slices[i];
        buckets += plan.slices[i] * ph_window_buckets(plan.windows[i]);
    }
    assert_int_equal(plan.slice_count, slices);
    assert_int_equal(plan.bucket_count, buckets);
    assert_in_range(slices, 0, ph_msm_most_slices(threads));
    assert_in_range(buckets, 0, ph_msm_most_buckets(count, setting));
    for (size_t team = 0; team < plan.team_count; team++)
        assert_true(ph_team_start(&plan, team) < ph_team_start(&plan, team + 1));
    assert_int_equal(ph_team_start(&plan, plan.team_count), slices);
}

/* ph_msm_bytes lays its memory out for these limits. */
static void plans_stay_within_their_limits(void **state)
{
    (void)state;
    static const unsigned threads[] = {1, 2, 3, 16, 37, PH_MOST_THREADS};
    for (size_t i = 0; i < 1500; i++) {
        ph_length_counts counts = {{0}};
        uint64_t total = 0;
        unsigned longest = 0;
        for (uint64_t kinds = random_below(5); kinds > 0; kinds--) {
            const uint64_t length = random_below(random_below(2) ? 24 : PH_LONGEST_FOLDED + 1);
            const uint64_t count = 1 + random_below(ph_power_of_two((unsigned)random_below(33)));
            counts.of_length[length] += count;
            total += count;
            longest = (unsigned)ph_max(longest, length);
        }
        check_plan(&counts, total, longest, threads[i % PH_LENGTH(threads)], random_below(2));
    }
}

static void many_threads_get_one_full_wave(void **state)
{
    (void)state;
    static const unsigned threads[] = {32, 64, 96, 192};
    const ph_length_counts counts = {.of_length = {[252] = 1 << 22, [253] = 1 << 23}};
    for (size_t i = 0; i < PH_LENGTH(threads); i++) {
        ph_msm_plan plan;
        ph_msm_plan_choose(&plan, &counts, (ph_msm_setting){threads[i], 128, false});
        assert_int_equal(plan.slice_count, threads[i]);
    }
}

static void small_windows_form_a_few_teams_for_each_thread(void **state)
{
    (void)state;
    ph_msm_plan plan;
    ph_msm_plan_choose(&plan, &(ph_length_counts){.of_length[253] = 4096},
                       (ph_msm_setting){2, 96, false});
    assert_true(plan.splits);
    assert_in_range(plan.window_count, 10, 16);
    assert_true(plan.team_count == 2 || plan.team_count == 4);
}

int main(void)
{
    const struct CMUnitTest on_each_curve[] = {
        cmocka_unit_test(folding_takes_the_smaller_of_a_scalar_and_its_negative),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_recompose_in_every_layout),
        cmocka_unit_test(plans_stay_within_their_limits),
        cmocka_unit_test(many_threads_get_one_full_wave),
        cmocka_unit_test(small_windows_form_a_few_teams_for_each_thread),
    };
    return RUN_ON(ON_PORTABLE, on_each_curve) + RUN_ONCE(tests) != 0;
}
