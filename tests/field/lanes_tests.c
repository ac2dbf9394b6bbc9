/* lanes.h against GMP, for one field and instruction set. Base fields are compiled with a group. */
#include "field/lane_values.h"

enum { ROUNDS = 500, TIGHT = 1, MOST_WEIGHT = PH_GROUP ? 4 : 12 };

static void check_product(const fv *product, const fv *a, const fv *b, const fv *addend)
{
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        const big plain = montgomery_product(lane_value(a, lane), lane_value(b, lane), LANE_RADIX);
        assert_tight_lane(product, lane, addend ? big_add(plain, lane_value(addend, lane)) : plain);
    }
}

static void check_scaled(const fv *scaled, const fv *a, big factor)
{
    for (size_t lane = 0; lane < FV_LANES; lane++)
        assert_tight_lane(scaled, lane, mod_mul(lane_value(a, lane), factor, P));
}

static void scattering_reduces_and_gathering_keeps_values(void **state)
{
    (void)state;
    fp elements[FV_LANES];
    fp *places[FV_LANES];
    for (size_t lane = 0; lane < FV_LANES; lane++)
        places[lane] = &elements[FV_LANES - 1 - lane];
    for (int i = 0; i < 2 * ROUNDS; i++) {
        const fv a = awkward_fv(i % 2 ? TIGHT : MOST_WEIGHT);
        fv r;
        if (i % 2)
            fv_scatter(places, &a);
        else
            fv_scatter_sum(places, &a);
        fv_gather(&r, (const fp *const *)places);
        check_scaled(&r, &a, BIG(1));
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_fp_equal(*places[lane], lane_value(&a, lane));
    }
}

static void elements_keep_their_values_or_are_negated(void **state)
{
    (void)state;
    fv_element elements[FV_LANES];
    fv_element *places[FV_LANES];
    for (size_t lane = 0; lane < FV_LANES; lane++)
        places[lane] = &elements[FV_LANES - 1 - lane];
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(TIGHT);
        fv r;
        fv_scatter_elements(places, &a);
        for (size_t lane = 0; i % 3 > 0 && lane < FV_LANES; lane++)
            fv_element_negate_if(places[lane], places[lane], i % 3 == 2);
        fv_gather_elements(&r, (const fv_element *const *)places);
        check_scaled(&r, &a, i % 3 == 2 ? big_sub(P, BIG(1)) : BIG(1));
    }
    fv zero;
    fv_splat(&zero, &FP_ZERO);
    fv_scatter_elements(places, &zero);
    assert_memory_equal(elements, (uint8_t[sizeof elements]){0}, sizeof elements);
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
            assert_fp_equal(elements[j], j < stored ? lane_value(&a, j) : P);
        fv r;
        fv_load(&r, elements, count);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_tight_lane(&r, lane, lane_value(&a, ph_min(lane, stored - 1)));
    }
}

static void copying_and_negating_take_only_the_chosen_lanes(void **state)
{
    (void)state;
    for (unsigned i = 0; i < ROUNDS; i++) {
        const unsigned lanes = i & FV_ALL_LANES;
        const fv before = awkward_fv(TIGHT);
        const fv source = awkward_fv(MOST_WEIGHT);
        fv target = before;
        fv negated = before;
        fv_copy_lanes(&target, &source, lanes);
        fv_negate_lanes(&negated, lanes);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            const big value = lane_value(&before, lane);
            assert_lane(&target, lane, lanes >> lane & 1 ? lane_value(&source, lane) : value);
            assert_lane(&negated, lane, lanes >> lane & 1 ? mod_neg(value, P) : value);
        }
    }
}

static void sums_reach_the_most_weight_and_are_reduced(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(i % 2 ? TIGHT : MOST_WEIGHT - 1);
        const fv b = awkward_fv(TIGHT);
        fv sum = a;
        fv difference = b;
        fv negated;
        fv_add(&sum, &sum, &b);
        fv_sub(&difference, &a, &difference);
        fv_neg(&negated, &b);
        fv_reduce(&sum, &sum);
        fv_reduce(&difference, &difference);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            const big x = lane_value(&a, lane);
            const big y = lane_value(&b, lane);
            assert_tight_lane(&sum, lane, big_add(x, y));
            assert_tight_lane(&difference, lane, mod_sub(x, y, P));
            assert_lane(&negated, lane, mod_neg(y, P));
        }
        const fv loosest = awkward_fv(MOST_WEIGHT);
        fv_reduce(&sum, &loosest);
        check_scaled(&sum, &loosest, BIG(1));
    }
}

static void just_the_multiples_of_p_are_suspected(void **state)
{
    (void)state;
    for (unsigned i = 0; i < ROUNDS; i++) {
        const unsigned zero_lanes = i & FV_ALL_LANES;
        fv a;
        for (size_t lane = 0; lane < FV_LANES; lane++)
            set_lane(&a, lane, zero_lanes >> lane & 1 ? BIG(0) : big_uniform_below(P), 2);
        assert_int_equal(fv_suspect_zero(&a), zero_lanes);
        a = awkward_fv(2);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_int_equal(fv_zero_lanes(&a) >> lane & 1, big_is_zero(lane_value(&a, lane)));
    }
}

static void products_take_the_promised_weights(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 4 * ROUNDS; i++) {
        const unsigned weight = i % 4 < 3 ? 1U << i % 4 : PH_GROUP ? 3 : 11;
        const fv a = awkward_fv(weight);
        fv b = awkward_fv(weight > 2 ? TIGHT : 4 / weight);
        for (int k = 0; weight > 4 && k < 2; k++)
            fv_sqr(&b, &b);
        fv r = a;
        fv_mul(&r, &r, &b);
        check_product(&r, &a, &b, NULL);
        r = b;
        fv_mul(&r, &a, &r);
        check_product(&r, &a, &b, NULL);
    }
}

static void squares_take_a_weight_of_two(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(2);
        fv r = a;
        fv_sqr(&r, &r);
        check_product(&r, &a, &a, NULL);
    }
}

static void entering_and_leaving_change_the_radix(void **state)
{
    (void)state;
    const big ratio = mod_div(LANE_RADIX, RADIX, P);
    for (int i = 0; i < ROUNDS; i++) {
        const fv a = awkward_fv(TIGHT);
        const fp constant = awkward_fp();
        fv r;
        fv_enter(&r, &a);
        check_scaled(&r, &a, ratio);
        fv_enter_plain(&r, &a);
        check_scaled(&r, &a, LANE_RADIX);
        r = a;
        fv_leave(&r, &r);
        check_scaled(&r, &a, mod_div(BIG(1), ratio, P));
        fv_splat(&r, &constant);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_tight_lane(&r, lane, mod_mul(big_from_fp(constant), ratio, P));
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
            assert_tight_lane(&r, lane, montgomery_inverse(lane_value(&a, lane), LANE_RADIX));
    }
}

#if PH_GROUP

static void products_for_this_kind_of_field_match_gmp(void **state)
{
    (void)state;
    const big scale = mod_div(BIG(1), LANE_RADIX, P);
    for (int i = 0; i < ROUNDS; i++) {
        const fv a_real = awkward_fv(2);
        const fv a_imaginary = awkward_fv(2);
        const fv b_real = awkward_fv(TIGHT);
        const fv b_imaginary = awkward_fv(TIGHT);
        fv real = b_real;
        fv imaginary = b_imaginary;
        fv norm = a_imaginary;
        fv_complex_mul(&real, &imaginary, &a_real, &a_imaginary, &real, &imaginary);
        fv_complex_norm(&norm, &a_real, &norm);
        const fv c[2] = {awkward_fv(TIGHT), awkward_fv(TIGHT)};
        fv sum[2] = {c[0], c[1]};
        fv_complex_mul_add(sum, (fv[]){a_real, a_imaginary}, (fv[]){b_real, b_imaginary}, sum);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            const big2 a = {lane_value(&a_real, lane), lane_value(&a_imaginary, lane)};
            const big2 b = {lane_value(&b_real, lane), lane_value(&b_imaginary, lane)};
            const big2 product = big2_mul(a, b, P);
            const big2 by_conjugate = big2_mul(a, (big2){a.real, mod_neg(a.imaginary, P)}, P);
            assert_tight_lane(&real, lane, mod_mul(product.real, scale, P));
            assert_tight_lane(&imaginary, lane, mod_mul(product.imaginary, scale, P));
            assert_tight_lane(&sum[0], lane,
                              big_add(lane_value(&real, lane), lane_value(&c[0], lane)));
            assert_tight_lane(&sum[1], lane,
                              big_add(lane_value(&imaginary, lane), lane_value(&c[1], lane)));
            assert_tight_lane(&norm, lane, mod_mul(by_conjugate.real, scale, P));
        }
        const fv addend = awkward_fv(MOST_WEIGHT);
        real = imaginary = addend;
        fv_mul_add(&real, &a_real, &a_imaginary, &real);
        fv_sqr_add(&imaginary, &a_real, &imaginary);
        check_product(&real, &a_real, &a_imaginary, &addend);
        check_product(&imaginary, &a_real, &a_real, &addend);
    }
}

#else

static void products_for_this_kind_of_field_match_gmp(void **state)
{
    (void)state;
    for (int i = 0; i < ROUNDS; i++) {
        const fp constant = awkward_fp();
        const fv a = awkward_fv(MOST_WEIGHT);
        fv_factor factor;
        fv r = a;
        fv_factor_init(&factor, &constant);
        fv_mul_factor(&r, &r, &factor);
        check_scaled(&r, &a, mod_div(big_from_fp(constant), RADIX, P));
        const fv constants = awkward_fv(TIGHT);
        const fv b = awkward_fv(TIGHT);
        fv_factors factors;
        r = b;
        fv_factors_init(&factors, &constants);
        fv_mul_factors(&r, &factors);
        check_product(&r, &b, &constants, NULL);
        const fv addend = awkward_fv(MOST_WEIGHT - FV_BUTTERFLY_WEIGHT);
        fv low = addend;
        fv high = awkward_fv(MOST_WEIGHT - 1);
        fv_mul_factor(&r, &high, &factor);
        fv_butterfly(&low, &high, &factor);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            assert_lane(&low, lane, big_add(lane_value(&addend, lane), lane_value(&r, lane)));
            assert_lane(&high, lane, mod_sub(lane_value(&addend, lane), lane_value(&r, lane), P));
        }
    }
}

#if PH_USE_IFMA

/* No real constant has entries as large as these, and random ones come nowhere near the bound. */
static void the_largest_product_of_a_butterfly_is_below_its_bias(void **state)
{
    (void)state;
    fv_factor factor;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < PH_LENGTH(factor.limb); i++) {
            const fp entry = fp_from_big(big_sub(P, BIG(1 + random_below(UINT64_C(1) << 60))));
            for (size_t j = 0; j < FV_LIMBS; j++)
                factor.limb[i][j] =
                    ph_words_bits(entry.word, FP_WORDS, j * FV_LIMB_BITS, FV_LIMB_BITS);
        }
        fv low;
        fv high = awkward_fv(MOST_WEIGHT - 1);
        fv_load(&low, &FP_ZERO, 1);
        for (size_t lane = 0; lane < FV_LANES; lane++) {
            saturate_lane(&high, lane, MOST_WEIGHT - 1);
            for (size_t i = 0; i < FV_TOP; i++)
                *limb_at(&high, i, lane) = ph_power_of_two(FV_LIMB_BITS) - 1 - lane;
        }
        fv_butterfly(&low, &high, &factor);
        for (size_t lane = 0; lane < FV_LANES; lane++)
            assert_big_equal(big_add(unreduced_value(&low, lane), unreduced_value(&high, lane)),
                             big_mul(P, BIG(6)));
    }
}

#endif

#endif

static const struct CMUnitTest TESTS[] = {
    cmocka_unit_test(scattering_reduces_and_gathering_keeps_values),
    cmocka_unit_test(elements_keep_their_values_or_are_negated),
    cmocka_unit_test(partial_vectors_stop_at_their_count),
    cmocka_unit_test(copying_and_negating_take_only_the_chosen_lanes),
    cmocka_unit_test(sums_reach_the_most_weight_and_are_reduced),
    cmocka_unit_test(just_the_multiples_of_p_are_suspected),
    cmocka_unit_test(products_take_the_promised_weights),
    cmocka_unit_test(squares_take_a_weight_of_two),
    cmocka_unit_test(entering_and_leaving_change_the_radix),
    cmocka_unit_test(inverses_match_gmp),
    cmocka_unit_test(products_for_this_kind_of_field_match_gmp),
#if PH_USE_IFMA && !PH_GROUP
    cmocka_unit_test(the_largest_product_of_a_butterfly_is_below_its_bias),
#endif
};

EXPORT_TESTS(lanes_tests, TESTS);
