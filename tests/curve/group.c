#include "support/testing.h"

static ph_point random_point(const subject *s)
{
    return reference_multiple(&s->reference, BIG(random_word()));
}

static bool has_cofactor(const subject *s)
{
    return s->curve->id == PH_BLS12_381 || s->group_id == PH_G2;
}

static void the_constants_are_the_published_ones(void **state)
{
    const subject *s = *state;
    const reference_group *reference = &s->reference;
    assert_big_equal(big_from_words(s->group->modulus, s->curve->base_words), reference->p);
    assert_big_equal(big_from_scalar(s->curve->fr->modulus), reference->r);
    assert_int_equal(s->curve->two_adicity, __builtin_ctzll(reference->r.word[0] - 1));
    assert_int_equal(s->group->point_bytes, 2 * reference->degree * reference->words * 8);
    assert_true(reference_is_on_curve(reference, ph_generator(s->group)));
    assert_point_equal(reference_multiple(reference, reference->r), POINT_AT_INFINITY);
}

static void plain_coordinates_lose_the_radix(void **state)
{
    const subject *s = *state;
    const size_t words = s->reference.words;
    const ph_point point = random_point(s);
    ph_point converted;
    s->group->to_plain(&converted, &point);
    for (size_t i = 0; i < 2 * s->reference.degree * words; i += words)
        assert_big_equal(
            big_from_words(&converted.word[i], words),
            mod_div(big_from_words(&point.word[i], words), s->reference.radix, s->reference.p));
    s->group->from_plain(&converted, &converted);
    assert_point_equal(converted, point);
}

static void every_kind_of_pair_adds_up(void **state)
{
    const subject *s = *state;
    const ph_point point = random_point(s);
    const ph_point points[] = {POINT_AT_INFINITY, point, reference_negate(&s->reference, point),
                               s->reference.generator, reference_torsion(&s->reference)};
    for (size_t i = 0; i < PH_LENGTH(points); i++) {
        ph_point result = points[i];
        s->group->negate(&result, &result);
        assert_point_equal(result, reference_negate(&s->reference, points[i]));
        for (size_t j = 0; j < PH_LENGTH(points); j++) {
            const ph_point expected = reference_add(&s->reference, points[i], points[j]);
            ph_point_add_var(s->group, &result, &points[i], &points[j]);
            assert_point_equal(result, expected);
            s->group->combine(&result, (ph_point[]){points[i], points[j]},
                              (ph_scalar[]){{{1}}, {{1}}}, 2);
            assert_point_equal(result, expected);
        }
    }
}

static void halves_of_a_scalar_give_the_same_multiple(void **state)
{
    const subject *s = *state;
    const ph_point point = random_point(s);
    ph_point points[2] = {point};
    s->group->rotate(&points[1], &point);
    for (int i = 0; i < 40; i++) {
        const big scalar = (i % 2 ? big_awkward_below : big_uniform_below)(big_power_of_two(254));
        const ph_scalar whole = big_to_scalar(scalar);
        ph_half_scalar halves[2];
        ph_scalar factors[2];
        s->group->split_scalar(halves, &whole);
        for (size_t k = 0; k < 2; k++) {
            const big magnitude = big_from_words(halves[k].magnitude, 2);
            assert_in_range(big_bit_length(magnitude), 0, PH_HALF_BITS);
            factors[k] = big_to_scalar(halves[k].is_negative ? mod_neg(magnitude, s->reference.r)
                                                             : magnitude);
        }
        ph_point sum;
        s->group->combine(&sum, points, factors, 2);
        assert_point_equal(sum, reference_multiply(&s->reference, point, scalar));
    }
}

static void check_combination(const subject *s, const ph_point *points, const big *factors,
                              size_t count)
{
    ph_scalar scalars[PH_MOST_COMBINED] = {0};
    ph_point expected = POINT_AT_INFINITY;
    for (size_t i = 0; i < count; i++) {
        scalars[i] = big_to_scalar(factors[i]);
        expected = reference_add(&s->reference, expected,
                                 reference_multiply(&s->reference, points[i], factors[i]));
    }
    ph_point sum;
    s->group->combine(&sum, points, scalars, count);
    assert_point_equal(sum, expected);
}

static void combinations_match_the_reference(void **state)
{
    const subject *s = *state;
    const big r = s->reference.r;
    const ph_point point = random_point(s);
    const ph_point partners[] = {random_point(s), point, reference_negate(&s->reference, point),
                                 POINT_AT_INFINITY};
    check_combination(s, NULL, NULL, 0);
    check_combination(s, &point, (big[]){BIG(0)}, 1);
    check_combination(s, &point, (big[]){big_sub(r, BIG(1))}, 1);
    for (size_t i = 0; i < PH_LENGTH(partners); i++) {
        const ph_point points[] = {point, partners[i]};
        const big factor = big_uniform_below(r);
        check_combination(s, points, (big[]){factor, factor}, 2);
        check_combination(s, points, (big[]){factor, mod_neg(factor, r)}, 2);
        check_combination(s, points, (big[]){big_awkward_below(r), factor}, 2);
    }
}

/* The counts cross the size of a batch. Points repeat, and scalars are often short or sparse. */
static void public_combinations_match_the_reference(void **state)
{
    enum { MOST = 33 };
    static const size_t counts[] = {0, 1, 1, 1, 2, 2, 2, 3, 16, 17, MOST};
    const subject *s = *state;
    const big r = s->reference.r;
    const big logarithms[] = {BIG(0), BIG(1), big_sub(r, BIG(1)), BIG(3), BIG(random_word())};
    ph_point choices[PH_LENGTH(logarithms)];
    for (size_t i = 0; i < PH_LENGTH(choices); i++)
        choices[i] = reference_multiple(&s->reference, logarithms[i]);
    for (size_t round = 0; round < 2 * PH_LENGTH(counts); round++) {
        ph_point packed[MOST];
        ph_scalar scalars[MOST];
        big total = BIG(0);
        for (size_t i = 0; i < counts[round / 2]; i++) {
            const size_t choice = random_below(PH_LENGTH(choices));
            const big factor = round % 2 ? big_awkward_below(r) : BIG(random_below(40));
            memcpy((uint8_t *)packed + i * s->group->point_bytes, &choices[choice],
                   s->group->point_bytes);
            scalars[i] = big_to_scalar(factor);
            total = mod_add(total, mod_mul(factor, logarithms[choice], r), r);
        }
        ph_point sum;
        s->group->combine_var(&sum, packed, scalars, counts[round / 2]);
        assert_point_equal(sum, reference_multiple(&s->reference, total));
    }
}

/* Small multiples of one point often meet the running sum or its negative. */
static void shifted_sums_match_the_reference(void **state)
{
    const subject *s = *state;
    const reference_group *reference = &s->reference;
    const ph_point point = random_point(s);
    const ph_point twice = reference_add(reference, point, point);
    const ph_point choices[] = {POINT_AT_INFINITY, point, reference_negate(reference, point), twice,
                                reference_negate(reference, twice)};
    for (size_t round = 0; round < 60; round++) {
        ph_point points[5] = {0};
        unsigned shifts[PH_LENGTH(points)] = {0};
        const size_t count = round % (PH_LENGTH(points) + 1);
        ph_point expected = POINT_AT_INFINITY;
        unsigned shift = 0;
        for (size_t i = 0; i < count; i++) {
            shift += (unsigned)random_below(round < 6 ? 60 : 2);
            shifts[i] = shift;
            points[i] = choices[random_below(PH_LENGTH(choices))];
            const ph_point term = reference_multiply(reference, points[i], big_power_of_two(shift));
            expected = reference_add(reference, expected, term);
        }
        ph_point sum;
        s->group->shifted_sum_var(&sum, points, shifts, count);
        assert_point_equal(sum, expected);
    }
}

static void assert_faults(const subject *s, ph_point point, ph_point_fault of_curve_check,
                          ph_point_fault of_full_check)
{
    assert_int_equal(s->group->check_curve_var(&point), of_curve_check);
    assert_int_equal(s->group->is_on_curve(&point), of_curve_check == PH_POINT_VALID);
    assert_int_equal(s->group->check_var(&point), of_full_check);
    ph_lines lines;
    if (s->group_id == PH_G2 && of_curve_check == PH_POINT_VALID)
        assert_int_equal(s->curve->pairing->find_lines(&lines, &point),
                         of_full_check == PH_POINT_VALID);
}

static void checks_name_the_fault_in_any_coordinate(void **state)
{
    const subject *s = *state;
    const size_t words = s->reference.words;
    const ph_point valid[] = {POINT_AT_INFINITY, random_point(s)};
    for (size_t i = 0; i < PH_LENGTH(valid); i++) {
        assert_faults(s, valid[i], PH_POINT_VALID, PH_POINT_VALID);
        for (size_t part = 0; part < 2 * s->reference.degree * words; part += words) {
            ph_point point = valid[i];
            const big value = big_from_words(&point.word[part], words);
            big_to_words(&point.word[part], words, big_add(value, s->reference.p));
            assert_faults(s, point, PH_POINT_NOT_REDUCED, PH_POINT_NOT_REDUCED);
            big_to_words(&point.word[part], words, big_add(value, BIG(1)));
            assert_faults(s, point, PH_POINT_OFF_CURVE, PH_POINT_OFF_CURVE);
        }
    }
}

static void the_full_check_refuses_points_outside_the_subgroup(void **state)
{
    const subject *s = *state;
    const ph_point_fault fault = has_cofactor(s) ? PH_POINT_OUTSIDE_SUBGROUP : PH_POINT_VALID;
    for (int i = 0; i < 3; i++) {
        const ph_point torsion = reference_torsion(&s->reference);
        assert_faults(s, torsion, PH_POINT_VALID, fault);
        assert_faults(s, reference_add(&s->reference, torsion, random_point(s)), PH_POINT_VALID,
                      fault);
    }
}

/* A prime, and how many times it divides a cofactor. */
typedef struct {
    const char *prime;
    int times;
} prime_power;

enum { MOST_PRIMES = 6 };

static const prime_power COFACTORS[PH_CURVE_COUNT][PH_GROUP_COUNT][MOST_PRIMES + 1] = {
    [PH_BN254][PH_G2] = {{"10069", 1},
                         {"5864401", 1},
                         {"1875725156269", 1},
                         {"197620364512881247228717050342013327560683201906968909", 1}},
    [PH_BLS12_381][PH_G1] = {{"3", 1}, {"11", 2}, {"10177", 2}, {"859267", 2}, {"52437899", 2}},
    [PH_BLS12_381][PH_G2] = {{"13", 2},
                             {"23", 2},
                             {"2713", 1},
                             {"11953", 1},
                             {"262069", 1},
                             {"40209603535950732159472636672046657539270680067118115942565678586877"
                              "72725533377146978625112670180149319377035982828579765357446232032"
                              "49",
                              1}},
};

/* A random point whose order is the chosen prime. Finding one shows that the table is right. */
static ph_point point_of_order(const subject *s, const prime_power *chosen)
{
    const reference_group *reference = &s->reference;
    ph_point point = POINT_AT_INFINITY;
    for (int tries = 0; ph_is_zero(&point, sizeof point); tries++) {
        assert_in_range(tries, 0, 30);
        point = reference_torsion(reference);
        for (const prime_power *f = COFACTORS[s->curve->id][s->group_id]; f->prime; f++) {
            for (int i = 0; i < f->times && f != chosen; i++)
                point = reference_multiply(reference, point, big_from_text(f->prime));
        }
    }
    assert_point_equal(reference_multiply(reference, point, big_from_text(chosen->prime)),
                       POINT_AT_INFINITY);
    return point;
}

/* Such points also take the additions through their special cases. Where a prime divides the
 * cofactor twice, its points span a plane, and the walk visits up to 24 of that plane's lines. */
static void the_full_check_refuses_every_prime_order_in_the_cofactor(void **state)
{
    const subject *s = *state;
    const ph_point valid = random_point(s);
    for (const prime_power *f = COFACTORS[s->curve->id][s->group_id]; f->prime; f++) {
        const ph_point step = point_of_order(s, f);
        ph_point point = f->times > 1 ? point_of_order(s, f) : step;
        assert_faults(s, step, PH_POINT_VALID, PH_POINT_OUTSIDE_SUBGROUP);
        for (int i = 0; i < 24; i++) {
            const ph_point_fault fault =
                ph_is_zero(&point, sizeof point) ? PH_POINT_VALID : PH_POINT_OUTSIDE_SUBGROUP;
            assert_faults(s, point, PH_POINT_VALID, fault);
            assert_faults(s, reference_add(&s->reference, point, valid), PH_POINT_VALID, fault);
            point = reference_add(&s->reference, point, step);
        }
    }
}

static void y_is_found_for_exactly_the_x_that_have_one(void **state)
{
    const subject *s = *state;
    const size_t words = s->reference.degree * s->reference.words;
    size_t solved = 0;
    for (int i = 0; i < 16; i++) {
        const ph_point point = random_point(s);
        ph_point found = {{0}};
        memcpy(&found, &point, 8 * words);
        assert_true(s->group->solve_for_y_var(&found));
        if (memcmp(&found, &point, sizeof point) != 0)
            assert_point_equal(found, reference_negate(&s->reference, point));

        found = (ph_point){{random_word()}};
        if (s->group->solve_for_y_var(&found)) {
            assert_true(reference_is_on_curve(&s->reference, found));
            solved++;
        }
    }
    assert_in_range(solved, 1, 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_constants_are_the_published_ones),
        cmocka_unit_test(plain_coordinates_lose_the_radix),
        cmocka_unit_test(every_kind_of_pair_adds_up),
        cmocka_unit_test(halves_of_a_scalar_give_the_same_multiple),
        cmocka_unit_test(combinations_match_the_reference),
        cmocka_unit_test(public_combinations_match_the_reference),
        cmocka_unit_test(shifted_sums_match_the_reference),
        cmocka_unit_test(checks_name_the_fault_in_any_coordinate),
        cmocka_unit_test(y_is_found_for_exactly_the_x_that_have_one),
        cmocka_unit_test(the_full_check_refuses_points_outside_the_subgroup),
        cmocka_unit_test(the_full_check_refuses_every_prime_order_in_the_cofactor),
    };
    return RUN_ON(ON_PORTABLE | ON_ADX | ON_BOTH_GROUPS, tests) != 0;
}
