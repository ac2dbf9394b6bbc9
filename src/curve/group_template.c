/* ph_group, for one group and instruction set. */
#include "curve/curve.h"
#include "curve/projective.h"
#include "field/roots.h"

enum { WINDOW_BITS = 4, WINDOW_VALUES = 1 << WINDOW_BITS, SCALAR_BITS = 64 * PH_SCALAR_WORDS };

static const affine GENERATOR = GROUP_CONSTANT(GENERATOR);

static affine load(const void *point)
{
    affine result;
    memcpy(&result, point, sizeof result);
    return result;
}

static void store(ph_point *out, const affine *point)
{
    *out = (ph_point){{0}};
    memcpy(out, point, sizeof *point);
}

/* The inverse of zero is zero, so infinity needs no special case. */
static void store_projective(ph_point *out, const projective *point,
                             void (*invert)(coord *, const coord *))
{
    coord inverse;
    affine result;
    invert(&inverse, &point->z);
    coord_mul(&result.x, &point->x, &inverse);
    coord_mul(&result.y, &point->y, &inverse);
    store(out, &result);
}

/* 0, P, 2P, ... */
static void fill_multiples(projective multiples[WINDOW_VALUES], const affine *point)
{
    multiples[0] = projective_infinity();
    multiples[1] = projective_from_affine(point);
    for (size_t i = 2; i < WINDOW_VALUES; i++)
        projective_add(&multiples[i], &multiples[i - 1], &multiples[1]);
}

/* Reads every entry, so that the cache shows nothing of `index`. */
static projective look_up(const projective multiples[WINDOW_VALUES], uint64_t index)
{
    projective chosen = multiples[0];
    for (uint64_t i = 1; i < WINDOW_VALUES; i++)
        projective_copy_if(&chosen, &multiples[i], ph_mask(((i ^ index) - 1) >> 63));
    return chosen;
}

static projective multiply(const affine *points, const ph_scalar *scalars, size_t count)
{
    projective multiples[PH_MOST_COMBINED][WINDOW_VALUES];
    for (size_t i = 0; i < count; i++)
        fill_multiples(multiples[i], &points[i]);
    projective sum = projective_infinity();
    for (size_t position = SCALAR_BITS; position > 0;) {
        position -= WINDOW_BITS;
        for (int i = 0; i < WINDOW_BITS; i++)
            projective_double(&sum, &sum);
        for (size_t i = 0; i < count; i++) {
            const projective term =
                look_up(multiples[i],
                        ph_words_bits(scalars[i].word, PH_SCALAR_WORDS, position, WINDOW_BITS));
            projective_add(&sum, &sum, &term);
        }
    }
    return sum;
}

static void combine(ph_point *sum, const ph_point *points, const ph_scalar *scalars, size_t count)
{
    affine loaded[PH_MOST_COMBINED];
    for (size_t i = 0; i < count; i++)
        loaded[i] = load(&points[i]);
    const projective total = multiply(loaded, scalars, count);
    store_projective(sum, &total, coord_invert);
}

static void shifted_sum_var(ph_point *sum, const ph_point *points, const unsigned *shifts,
                            size_t count)
{
    projective total = projective_infinity();
    for (size_t i = count; i-- > 0;) {
        const affine point = load(&points[i]);
        if (!affine_is_infinity(&point)) {
            const projective term = projective_from_affine(&point);
            projective_add(&total, &total, &term);
        }
        for (unsigned shift = i > 0 ? shifts[i - 1] : 0; shift < shifts[i]; shift++)
            projective_double(&total, &total);
    }
    store_projective(sum, &total, coord_invert_var);
}

/* x^3 + b */
static coord square_of_y(const coord *x)
{
    static const coord b = GROUP_CONSTANT(B);
    coord result;
    coord_sqr(&result, x);
    coord_mul(&result, &result, x);
    coord_add(&result, &result, &b);
    return result;
}

static bool solve_for_y_var(ph_point *point)
{
    affine result = load(point);
    const coord square = square_of_y(&result.x);
    if (!coord_sqrt_var(&result.y, &square))
        return false;
    store(point, &result);
    return true;
}

/* Infinity passes too. */
static bool fits_equation(const affine *point)
{
    coord left;
    const coord right = square_of_y(&point->x);
    coord_sqr(&left, &point->y);
    return (int)coord_equal(&left, &right) | (int)affine_is_infinity(point);
}

static bool is_on_curve(const ph_point *bytes)
{
    const affine point = load(bytes);
    const fp *parts = (const fp *)&point;
    uint64_t is_reduced = 1;
    for (size_t i = 0; i < AFFINE_PARTS; i++) {
        fp difference;
        is_reduced &= ph_words_sub(difference.word, parts[i].word, FP_MODULUS.word, FP_WORDS);
    }
    return is_reduced & fits_equation(&point);
}

static ph_point_fault check_curve_var(const void *bytes)
{
    const affine point = load(bytes);
    if (!coord_is_reduced_var(&point.x) || !coord_is_reduced_var(&point.y))
        return PH_POINT_NOT_REDUCED;
    return fits_equation(&point) ? PH_POINT_VALID : PH_POINT_OFF_CURVE;
}

static ph_point_fault check_var(const void *bytes)
{
    static const ph_scalar order = CURVE_ORDER_INIT;
    const bool curve_has_prime_order = CURVE_IS_BN && PH_GROUP == 1;
    const ph_point_fault fault = check_curve_var(bytes);
    if (fault != PH_POINT_VALID || curve_has_prime_order)
        return fault;
    const affine point = load(bytes);
    const projective multiple = multiply(&point, &order, 1);
    return coord_is_zero(&multiple.z) ? PH_POINT_VALID : PH_POINT_OUTSIDE_SUBGROUP;
}

static void convert(ph_point *out, const ph_point *in, void (*convert_part)(fp *, const fp *))
{
    affine point = load(in);
    fp *parts = (fp *)&point;
    for (size_t i = 0; i < AFFINE_PARTS; i++)
        convert_part(&parts[i], &parts[i]);
    store(out, &point);
}

static void from_plain(ph_point *point, const ph_point *plain)
{
    convert(point, plain, fp_to_montgomery);
}

static void to_plain(ph_point *plain, const ph_point *point)
{
    convert(plain, point, fp_from_montgomery);
}

static void negate(ph_point *negated, const ph_point *point)
{
    affine result = load(point);
    coord_neg(&result.y, &result.y);
    store(negated, &result);
}

const ph_group PH_INSTANCE(ph_group) = {
    .point_bytes = sizeof(affine),
    .modulus = FP_MODULUS.word,
    .generator = &GENERATOR,
    .check_curve_var = check_curve_var,
    .check_var = check_var,
    .is_on_curve = is_on_curve,
    .from_plain = from_plain,
    .to_plain = to_plain,
    .solve_for_y_var = solve_for_y_var,
    .negate = negate,
    .combine = combine,
    .shifted_sum_var = shifted_sum_var,
};
