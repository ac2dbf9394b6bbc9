#include "kernel/point_check.h"
#include "base/text.h"
#include "kernel/known_points.h"
#include "kernel/subgroup_sums.h"

#include <stdio.h>

enum { MOST = 8300 };

/* Known points, with `odd` in place of one of them. */
static ph_point_source fill(subject *s, size_t count, size_t index, ph_point odd)
{
    static uint8_t points[MOST * sizeof(ph_point)];
    static ph_packed_points packed;
    packed = (ph_packed_points){points, s->group->point_bytes};
    for (size_t i = 0; i < count; i++)
        memcpy(points + i * packed.point_bytes,
               i == index ? &odd : &known_points(s)[i % 5 ? i % KNOWN_COUNT : 0].point,
               packed.point_bytes);
    return ph_points_in_memory(&packed, count);
}

static ph_status check_with(subject *s, size_t count, size_t index, ph_point odd,
                            ph_point_demand demand)
{
    const ph_point_source source = fill(s, count, index, odd);
    return ph_check_points(s->cpu, s->group_id, &source, demand, &s->job);
}

static void assert_refused(subject *s, size_t count, size_t index, ph_point odd, const char *cause)
{
    char expected[128];
    snprintf(expected, sizeof expected, "has a point, number %s, that %s", PH_COUNT(index), cause);
    assert_int_equal(check_with(s, count, index, odd, PH_IN_SUBGROUP), PH_INVALID);
    assert_string_equal(s->job.error.message, expected);
}

static void the_subgroup_and_infinity_pass(void **state)
{
    assert_ok(check_with(*state, 0, 0, POINT_AT_INFINITY, PH_IN_SUBGROUP));
    assert_ok(check_with(*state, 21, 0, POINT_AT_INFINITY, PH_IN_SUBGROUP));
}

static void a_component_outside_the_subgroup_is_found_in_any_lane(void **state)
{
    subject *s = *state;
    const ph_point torsion = reference_torsion(&s->reference);
    if (ph_point_is_infinity_var(s->group, &torsion)) {
        print_message("This curve has no point outside the subgroup.\n");
        skip();
    }
    const ph_point mixed = reference_add(&s->reference, torsion, s->reference.generator);
    assert_ok(check_with(s, 11, 2, mixed, PH_ON_CURVE));
    for (size_t index = 0; index < 11; index++)
        assert_refused(s, 11, index, index % 2 ? torsion : mixed,
                       "is not in the prime-order subgroup");
}

/* Its multiples soon reach infinity and each other, which the formulas do not cover. */
static void a_point_of_order_three_is_found(void **state)
{
    subject *s = *state;
    ph_point point = {{0}};
    assert_false(ph_can_test_together(s->cpu, PH_G1, MOST) ||
                 ph_can_test_together(s->cpu, PH_G2, MOST));
    assert_true(s->group->solve_for_y_var(&point));
    assert_refused(s, 3, 1, point, "is not in the prime-order subgroup");
    assert_refused(s, 3, 2, reference_add(&s->reference, point, s->reference.generator),
                   "is not in the prime-order subgroup");
}

static void a_bad_point_in_a_later_block_is_named(void **state)
{
    subject *s = *state;
    ph_point point = s->reference.generator;
    point.word[0] ^= 1;
    assert_refused(s, 300, 299, point, "is not on the curve");
    memset(&point, 0xff, sizeof point);
    assert_refused(s, 300, 128, point, "has a coordinate outside the field");
}

/* 10,069 is the least prime of BN254's cofactor in G2, so its components are the hardest to see. */
static void points_that_are_tested_together_hide_no_component(void **state)
{
    subject *s = *state;
    if (s->group_id == PH_G1) {
        assert_false(ph_can_test_together(s->cpu, PH_G1, MOST));
        return;
    }
    const big cofactor = big_sub(big_add(s->reference.p, s->reference.p), s->reference.r);
    const big rest = mod_div(cofactor, BIG(10069), s->reference.p);
    assert_big_equal(big_mul(rest, BIG(10069)), cofactor);
    const ph_point small =
        reference_multiply(&s->reference, reference_torsion(&s->reference), rest);
    assert_true(ph_can_test_together(s->cpu, PH_G2, MOST));
    for (unsigned threads = 1; threads <= 12; threads += 11) {
        use_threads(s, threads);
        assert_ok(check_with(s, MOST, 0, POINT_AT_INFINITY, PH_IN_SUBGROUP));
    }
    const ph_point mixed = reference_add(&s->reference, small, s->reference.generator);
    assert_refused(s, MOST, 1, mixed, "is not in the prime-order subgroup");
    assert_refused(s, MOST, MOST - 1, small, "is not in the prime-order subgroup");
    ph_point off_curve = mixed;
    off_curve.word[0] ^= 1;
    assert_refused(s, MOST, 3, off_curve, "is not on the curve");
}

/* Otherwise the check would pass, but only by falling back on testing each point. */
static void good_points_pass_the_test_together(void **state)
{
    subject *s = *state;
    const ph_point_source source = fill(s, MOST, 0, POINT_AT_INFINITY);
    bool are_all_inside = false;
    assert_ok(ph_test_subgroup_together(&are_all_inside, s->cpu, s->group_id, &source, &s->job));
    assert_true(are_all_inside);
}

int main(void)
{
    const struct CMUnitTest arithmetic[] = {
        cmocka_unit_test(the_subgroup_and_infinity_pass),
        cmocka_unit_test(a_component_outside_the_subgroup_is_found_in_any_lane),
    };
    const struct CMUnitTest small_order[] = {cmocka_unit_test(a_point_of_order_three_is_found)};
    const struct CMUnitTest blocks[] = {cmocka_unit_test(a_bad_point_in_a_later_block_is_named)};
    const struct CMUnitTest together[] = {
        cmocka_unit_test(points_that_are_tested_together_hide_no_component),
        cmocka_unit_test(good_points_pass_the_test_together),
    };
    return RUN_ON(ON_FASTEST | ON_BN254 | ON_BOTH_GROUPS, together) +
               RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, arithmetic) +
               RUN_ON(ON_EVERY_BACKEND | ON_BLS12_381, small_order) + RUN_ON(ON_FASTEST, blocks) !=
           0;
}
