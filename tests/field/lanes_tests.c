/* lanes.h against GMP, for one field and instruction set. Base fields are compiled with a group. */
#include "field/lane_values.h"

enum { ROUNDS = 500 };

static const bounds LOOSEST = {FV_VALUE_BUDGET, LARGEST_LIMB};

static unsigned from_one_to(unsigned most)
{
    return 1 + (unsigned)random_below(most);
}

static void check_product(const fv *product, const fv *a, const fv *b)
{
    for (size_t lane = 0; lane < FV_LANES; lane++)
        assert_lane(product, lane,
                    montgomery_product(lane_value(a, lane), lane_value(b, lane), LANE_RADIX),
                    TIGHT);
}

static void check_scaled(const fv *scaled, const fv *a, big factor, bounds within)
{
    for (size_t lane = 0; lane < FV_LANES; lane++)
        assert_lane(scaled, lane, mod_mul(lane_value(a, lane), factor, P), within);
}

static void the_budgets_are_as_promised(void **state)
{
    (void)state;
    assert_true(FV_VALUE_BUDGET >= (PH_USE_IFMA && FP_BITS == 255 ? 35 : 70));
    assert_true(FV_LIMB_BUDGET >= 6);
}

static void scatter_and_gather_keep_values_as_they_are(void **state)
{
    (void)state;
    fp elements[FV_LANES];
    fp *places[FV_LANES];
    for (size_t lane = 0; lane < FV_LANES; lane++)
        places[lane] = &elements[FV_LANES - 1 - lane];
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(TIGHT);
        fv r;
        fv_scatter(places, &a);
        fv_gather(&r, (const fp *const *)places);
        check_scaled(&r, &a, BIG(1), TIGHT);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            assert_fp_equal(*places[lane], lane_value(&a, lane));
            assert_big_equal(lane_value(&r, lane), lane_value(&a, lane));
        }
    }
}

static void partial_vectors_stop_at_their_count(void **state)
{
    (void)state;
    for (size_t i = 0; i < ROUNDS; i++) {
        const size_t count = 1 + i % (FV_LANES + 1);
        const size_t stored = ph_min(count, FV_LANES);
        const fv a = awkward_fv(TIGHT);
        fp elements[FV_LANES + 1];
        for (size_t j = 0; j < PH_LENGTH(elements); j++)
            elements[j] = FP_MODULUS;
        fv_store(elements, &a, count);
        for (size_t j = 0; j < PH_LENGTH(elements); j++)
            assert_fp_equal(elements[j], j < stored ? mod_reduce(lane_value(&a, j), P) : P);
        fv r;
        fv_load(&r, elements, count);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_lane(&r, lane, lane_value(&a, ph_min(lane, stored - 1)), REDUCED);
    }
}

static void copying_takes_only_the_chosen_lanes(void **state)
{
    (void)state;
    for (unsigned i = 0; i < ROUNDS; i++) {
        const unsigned lanes = i & FV_ALL_LANES;
        const fv before = awkward_fv(LOOSEST);
        const fv source = awkward_fv(LOOSEST);
        fv target = before;
        fv_copy_lanes(&target, &source, lanes);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_lane(&target, lane, lane_value(lanes >> lane & 1 ? &source : &before, lane),
                        LOOSEST);
    }
}

static void sums_grow_by_their_stated_bounds(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const bounds of_a = i % 2 ? TIGHT : (bounds){LOOSEST.value - 3, LOOSEST.limb - 2};
        const fv a = awkward_fv(of_a);
        const fv b = awkward_fv(TIGHT);
        fv sum = a;
        fv difference = b;
        fv negated;
        fv_add(&sum, &sum, &b);
        fv_sub(&difference, &a, &difference);
        fv_neg(&negated, &b);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            const big x = lane_value(&a, lane);
            const big y = lane_value(&b, lane);
            assert_lane(&sum, lane, big_add(x, y), (bounds){of_a.value + 2, of_a.limb + 1});
            assert_lane(&difference, lane, mod_sub(x, y, P),
                        (bounds){of_a.value + 3, of_a.limb + 2});
            assert_lane(&negated, lane, mod_neg(y, P), (bounds){3, 2});
        }
    }
}

static void reductions_tighten_the_loosest_vectors(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(LOOSEST);
        fv r;
        fv_carry(&r, &a);
        check_scaled(&r, &a, BIG(1), (bounds){LOOSEST.value, 1});
        fv_reduce(&r, &a);
        check_scaled(&r, &a, BIG(1), TIGHT);
        const fv tight = awkward_fv(TIGHT);
        fv_normalize(&r, &tight);
        check_scaled(&r, &tight, BIG(1), REDUCED);
    }
}

static void just_the_multiples_of_p_are_suspected(void **state)
{
    (void)state;
    const bounds within = {8, LARGEST_LIMB};
    for (unsigned i = 0; i < ROUNDS; i++) {
        const unsigned zero_lanes = i & FV_ALL_LANES;
        fv a;
        for (size_t lane = 0; lane < FV_LANES; lane++)
            set_lane(&a, lane,
                     zero_lanes >> lane & 1 ? big_mul(P, BIG(random_below(within.value + 1)))
                                            : big_uniform_below(value_limit(within)),
                     within);
        assert_int_equal(fv_suspect_zero(&a), zero_lanes);
    }
}

static void products_may_spend_the_whole_budget(void **state)
{
    (void)state;
    for (int i = 0; i < 3 * ROUNDS; i++) {
        bounds loose[2];
        loose[0].value = from_one_to(16);
        loose[0].limb = from_one_to((unsigned)ph_min(FV_LIMB_BUDGET, LARGEST_LIMB));
        loose[1] = (bounds){FV_VALUE_BUDGET / loose[0].value,
                            (unsigned)ph_min(FV_LIMB_BUDGET / loose[0].limb, LARGEST_LIMB)};
        const fv a = awkward_fv(loose[i % 2]);
        const fv b = awkward_fv(loose[1 - i % 2]);
        fv r = a;
        fv_mul(&r, &r, &b);
        check_product(&r, &a, &b);
        r = b;
        fv_mul(&r, &a, &r);
        check_product(&r, &a, &b);
    }
}

static unsigned floor_root(unsigned value)
{
    unsigned root = 0;
    while ((root + 1) * (root + 1) <= value)
        root++;
    return root;
}

static void squares_may_spend_the_whole_budget(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv((bounds){floor_root(FV_VALUE_BUDGET), floor_root(FV_LIMB_BUDGET)});
        fv r = a;
        fv_sqr(&r, &r);
        check_product(&r, &a, &a);
    }
}

static void entering_and_leaving_change_the_radix(void **state)
{
    (void)state;
    const big ratio = mod_div(LANE_RADIX, RADIX, P);
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv((bounds){FV_VALUE_BUDGET, 6});
        const fp constant = awkward_fp();
        fv r;
        fv_enter(&r, &a);
        check_scaled(&r, &a, ratio, TIGHT);
        fv_leave(&r, &a);
        check_scaled(&r, &a, mod_div(BIG(1), ratio, P), TIGHT);
        fv_splat(&r, &constant);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_lane(&r, lane, mod_mul(big_from_fp(constant), ratio, P), TIGHT);
    }
}

static void inverses_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(TIGHT);
        if (fv_suspect_zero(&a))
            continue;
        fv r = a;
        fv_invert(&r, &r);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_lane(&r, lane, montgomery_inverse(lane_value(&a, lane), LANE_RADIX), TIGHT);
    }
}

#if PH_GROUP

static void products_for_this_kind_of_field_match_gmp(void **state)
{
    (void)state;
    const big scale = mod_div(BIG(1), LANE_RADIX, P);
    for (int i = 0; i < ROUNDS; i++) {
        const fv a_real = awkward_fv((bounds){6, LARGEST_LIMB});
        const fv a_imaginary = awkward_fv((bounds){6, LARGEST_LIMB});
        const fv b_real = awkward_fv(TIGHT);
        const fv b_imaginary = awkward_fv(TIGHT);
        fv real = b_real;
        fv imaginary = b_imaginary;
        fv norm = a_imaginary;
        fv_complex_mul(&real, &imaginary, &a_real, &a_imaginary, &real, &imaginary);
        fv_complex_norm(&norm, &a_real, &norm);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            const big2 a = {lane_value(&a_real, lane), lane_value(&a_imaginary, lane)};
            const big2 b = {lane_value(&b_real, lane), lane_value(&b_imaginary, lane)};
            const big2 product = big2_mul(a, b, P);
            const big2 by_conjugate = big2_mul(a, (big2){a.real, mod_neg(a.imaginary, P)}, P);
            assert_lane(&real, lane, mod_mul(product.real, scale, P), TIGHT);
            assert_lane(&imaginary, lane, mod_mul(product.imaginary, scale, P), TIGHT);
            assert_lane(&norm, lane, mod_mul(by_conjugate.real, scale, P), TIGHT);
        }
    }
}

#else

static void products_for_this_kind_of_field_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fp constant = awkward_fp();
        const fv a = awkward_fv((bounds){FV_VALUE_BUDGET, FV_LIMB_BUDGET});
        fv_factor factor;
        fv r = a;
        fv_factor_init(&factor, &constant);
        fv_mul_factor(&r, &r, &factor);
        check_scaled(&r, &a, mod_div(big_from_fp(constant), RADIX, P), TIGHT);
    }
}

#endif

static const struct CMUnitTest TESTS[] = {
    cmocka_unit_test(the_budgets_are_as_promised),
    cmocka_unit_test(scatter_and_gather_keep_values_as_they_are),
    cmocka_unit_test(partial_vectors_stop_at_their_count),
    cmocka_unit_test(copying_takes_only_the_chosen_lanes),
    cmocka_unit_test(sums_grow_by_their_stated_bounds),
    cmocka_unit_test(reductions_tighten_the_loosest_vectors),
    cmocka_unit_test(just_the_multiples_of_p_are_suspected),
    cmocka_unit_test(products_may_spend_the_whole_budget),
    cmocka_unit_test(squares_may_spend_the_whole_budget),
    cmocka_unit_test(entering_and_leaving_change_the_radix),
    cmocka_unit_test(inverses_match_gmp),
    cmocka_unit_test(products_for_this_kind_of_field_match_gmp),
};

EXPORT_TESTS(lanes_tests, TESTS);
