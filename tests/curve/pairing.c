#include "support/testing.h"

#define assert_gt_equal(a, b) assert_memory_equal((a).word, (b).word, sizeof(ph_gt))

static const ph_gt ONE = {{1}};

/* The Miller value of a * G1 and b * G2. */
static ph_gt miller(const ph_curve *curve, big a, big b)
{
    const reference_group g1 = reference_group_of(curve->id, PH_G1);
    const reference_group g2 = reference_group_of(curve->id, PH_G2);
    const ph_point in_g1 = reference_multiple(&g1, a);
    const ph_point in_g2 = reference_multiple(&g2, b);
    ph_gt value;
    ph_lines lines;
    assert_true(curve->pairing->find_lines(&lines, &in_g2));
    curve->pairing->miller_loop(&value, &(ph_pair){&in_g1, &lines}, 1);
    return value;
}

static ph_gt finish(const ph_curve *curve, const ph_gt *values, size_t count)
{
    ph_gt product;
    curve->pairing->finish(&product, values, count);
    return product;
}

static ph_gt pair(const ph_curve *curve, big a, big b)
{
    return finish(curve, (ph_gt[]){miller(curve, a, b)}, 1);
}

static void factors_move_between_the_arguments(void **state)
{
    const subject *s = *state;
    const big a = big_uniform_below(s->reference.r);
    const big b = big_uniform_below(s->reference.r);
    const big ab = mod_mul(a, b, s->reference.r);
    const ph_gt expected = pair(s->curve, a, b);
    assert_gt_equal(pair(s->curve, ab, BIG(1)), expected);
    assert_gt_equal(pair(s->curve, BIG(1), ab), expected);
}

static void products_add_the_exponents(void **state)
{
    const subject *s = *state;
    const ph_gt values[] = {miller(s->curve, BIG(2), BIG(3)), miller(s->curve, BIG(5), BIG(7)),
                            miller(s->curve, mod_neg(BIG(41), s->reference.r), BIG(1))};
    assert_gt_equal(finish(s->curve, values, 0), ONE);
    assert_gt_equal(finish(s->curve, values, 2), pair(s->curve, BIG(1), BIG(41)));
    assert_gt_equal(finish(s->curve, values, 3), ONE);
}

/* Pairs with infinity on either side are among the others, and two pairs share their lines. */
static void one_loop_gives_the_product_of_its_pairs(void **state)
{
    const subject *s = *state;
    const reference_group g2 = reference_group_of(s->curve->id, PH_G2);
    const uint64_t of_g2[] = {3, 0, 7};
    const uint64_t of_g1[] = {2, 9, 5, 11, 0, 0};
    ph_lines lines[PH_LENGTH(of_g2)];
    for (size_t i = 0; i < PH_LENGTH(lines); i++) {
        const ph_point point = reference_multiple(&g2, BIG(of_g2[i]));
        s->curve->pairing->find_lines(&lines[i], &point);
    }
    ph_point points[PH_LENGTH(of_g1)];
    ph_pair pairs[PH_LENGTH(of_g1)];
    ph_gt value;
    s->curve->pairing->miller_loop(&value, NULL, 0);
    assert_gt_equal(finish(s->curve, &value, 1), ONE);
    uint64_t exponent = 0;
    for (size_t i = 0; i < PH_LENGTH(pairs); i++) {
        points[i] = reference_multiple(&s->reference, BIG(of_g1[i]));
        pairs[i] = (ph_pair){&points[i], &lines[i % PH_LENGTH(lines)]};
        exponent += of_g1[i] * of_g2[i % PH_LENGTH(lines)];
        s->curve->pairing->miller_loop(&value, pairs, i + 1);
        assert_gt_equal(finish(s->curve, &value, 1), pair(s->curve, BIG(exponent), BIG(1)));
    }
}

static void only_infinity_pairs_to_one(void **state)
{
    const subject *s = *state;
    assert_gt_equal(pair(s->curve, BIG(0), BIG(1)), ONE);
    assert_gt_equal(pair(s->curve, BIG(1), BIG(0)), ONE);
    assert_gt_equal(pair(s->curve, BIG(0), BIG(0)), ONE);
    assert_memory_not_equal(pair(s->curve, BIG(1), BIG(1)).word, &ONE, sizeof ONE);
}

static void values_equal_the_portable_ones(void **state)
{
    const subject *s = *state;
    for (int i = 0; i < 3; i++) {
        const big a = BIG(random_word());
        const big b = BIG(random_word());
        assert_gt_equal(pair(s->curve, a, b), pair(&ph_curves_portable[s->curve->id], a, b));
    }
}

int main(void)
{
    const struct CMUnitTest laws[] = {
        cmocka_unit_test(factors_move_between_the_arguments),
        cmocka_unit_test(products_add_the_exponents),
        cmocka_unit_test(one_loop_gives_the_product_of_its_pairs),
        cmocka_unit_test(only_infinity_pairs_to_one),
    };
    const struct CMUnitTest agreement[] = {cmocka_unit_test(values_equal_the_portable_ones)};
    return RUN_ON(ON_PORTABLE | ON_ADX, laws) + RUN_ON(ON_ADX, agreement) != 0;
}
