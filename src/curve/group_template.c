/* ph_group, for one group and instruction set. */
#include "curve/curve.h"
#include "curve/endomorphism.h"
#include "curve/projective.h"
#include "curve/short_sum.h"
#include "curve/subgroup.h"
#include "field/roots.h"

/* The windows of `combine` cover more bits than a scalar has, so the top digit is not negative. */
enum {
    WINDOW_BITS = 5,
    LARGEST_DIGIT = 1 << (WINDOW_BITS - 1),
    WINDOWS = 64 * PH_SCALAR_WORDS / WINDOW_BITS + 1,
};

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
static void store_projective(ph_point *out, const projective *point)
{
    coord inverse;
    affine result;
    coord_invert(&inverse, &point->z);
    coord_mul(&result.x, &point->x, &inverse);
    coord_mul(&result.y, &point->y, &inverse);
    store(out, &result);
}

static void store_jacobian_var(ph_point *out, const jacobian *point)
{
    const affine result = jacobian_to_affine_var(point);
    store(out, &result);
}

/* P, 2P, 3P, ... */
static void fill_multiples(projective multiples[LARGEST_DIGIT], const ph_point *point)
{
    const affine loaded = load(point);
    multiples[0] = projective_from_affine(&loaded);
    for (size_t i = 1; i < LARGEST_DIGIT; i++) {
        if (i % 2 == 1)
            projective_double(&multiples[i], &multiples[i / 2]);
        else
            projective_add(&multiples[i], &multiples[i - 1], &multiples[0]);
    }
}

/* The multiple for one window's digit in Booth's recoding: the window as a signed number, plus the
 * bit below it. This reads every entry, so that the cache shows nothing of the digit. */
static projective look_up(const projective multiples[LARGEST_DIGIT], const ph_scalar *scalar,
                          size_t position)
{
    const uint64_t window = ph_words_bits(scalar->word, PH_SCALAR_WORDS, position, WINDOW_BITS);
    const uint64_t below =
        position > 0 ? ph_words_bits(scalar->word, PH_SCALAR_WORDS, position - 1, 1) : 0;
    const uint64_t is_negative = ph_mask(window >> (WINDOW_BITS - 1));
    const uint64_t digit = window + below - (is_negative & 1 << WINDOW_BITS);
    const uint64_t size = (digit ^ is_negative) - is_negative;
    projective chosen = projective_infinity();
    for (uint64_t i = 1; i <= LARGEST_DIGIT; i++)
        projective_copy_if(&chosen, &multiples[i - 1], ph_mask(((i ^ size) - 1) >> 63));
    coord negated;
    coord_neg(&negated, &chosen.y);
    coord_copy_if(&chosen.y, &negated, is_negative);
    return chosen;
}

static void combine(ph_point *sum, const ph_point *points, const ph_scalar *scalars, size_t count)
{
    projective multiples[PH_MOST_COMBINED][LARGEST_DIGIT];
    for (size_t i = 0; i < count; i++)
        fill_multiples(multiples[i], &points[i]);
    projective total = projective_infinity();
    for (size_t window = WINDOWS; window-- > 0;) {
        for (size_t i = 0; i < count; i++) {
            const projective term = look_up(multiples[i], &scalars[i], window * WINDOW_BITS);
            projective_add(&total, &total, &term);
        }
        for (int i = 0; i < WINDOW_BITS && window > 0; i++)
            projective_double(&total, &total);
    }
    store_projective(sum, &total);
}

static void combine_var(ph_point *sum, const void *points, const ph_scalar *scalars, size_t count)
{
    jacobian total = jacobian_infinity();
    for (size_t first = 0; first < count; first += SHORT_SUM_TERMS) {
        const jacobian part = short_sum_var((const affine *)points + first, scalars + first,
                                            ph_min(count - first, SHORT_SUM_TERMS));
        jacobian_add_var(&total, &part, 1);
    }
    store_jacobian_var(sum, &total);
}

static void shifted_sum_var(ph_point *sum, const ph_point *points, const unsigned *shifts,
                            size_t count)
{
    jacobian total = jacobian_infinity();
    for (size_t i = count; i-- > 0;) {
        const jacobian term = jacobian_from_affine_var((const affine *)&points[i]);
        jacobian_add_var(&total, &term, 1);
        if (jacobian_is_infinity(&total))
            continue;
        for (unsigned shift = i > 0 ? shifts[i - 1] : 0; shift < shifts[i]; shift++)
            jacobian_double(&total);
    }
    store_jacobian_var(sum, &total);
}

/* The largest cofactor takes two scalars. */
static void multiply_by_cofactor_var(ph_point *point)
{
    static const ph_scalar parts[2] = GROUP_CONSTANT(COFACTOR);
    ph_point shifted = {{0}};
    if (!ph_scalar_is_zero(&parts[1]))
        shifted_sum_var(&shifted, point, &(unsigned){64 * PH_SCALAR_WORDS}, 1);
    combine_var(point, (const affine[]){load(point), load(&shifted)}, parts, 2);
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
    const ph_point_fault fault = check_curve_var(bytes);
    if (fault != PH_POINT_VALID)
        return fault;
    const affine point = load(bytes);
    return is_in_subgroup_var(&point) ? PH_POINT_VALID : PH_POINT_OUTSIDE_SUBGROUP;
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
    .least_cofactor_prime = GROUP_CONSTANT(LEAST_COFACTOR_PRIME),
    .check_curve_var = check_curve_var,
    .check_var = check_var,
    .is_on_curve = is_on_curve,
    .from_plain = from_plain,
    .to_plain = to_plain,
    .solve_for_y_var = solve_for_y_var,
    .multiply_by_cofactor_var = multiply_by_cofactor_var,
    .negate = negate,
    .combine = combine,
    .combine_var = combine_var,
    .shifted_sum_var = shifted_sum_var,
    .split_scalar = split_scalar,
    .rotate = rotate,
    .eigenvalue = CURVE_EIGENVALUE_INIT,
};
