/* ph_pairing, for one curve and instruction set. The template's group is G2. */
#include "curve/curve.h"
#include "curve/cyclotomic.h"
#include "curve/lines.h"

_Static_assert(CURVE_MILLER_LINES * sizeof(line) <= sizeof((ph_lines *)NULL)->word,
               "ph_lines has room for this curve's lines");

typedef struct {
    fp x;
    fp y;
} g1_affine;

static bool find_lines(ph_lines *lines, const ph_point *in_g2)
{
    const affine *q = (const affine *)in_g2;
    lines->is_infinity = affine_is_infinity(q);
    return lines->is_infinity || trace_lines_var((line *)lines->word, *q);
}

/* Multiplies `value` by the line at `p`. For its terms y, x and c, the line untwists to
 * y + xw + cw^3 on BN254, and to c + xw^2 + yw^3 on BLS12-381. */
static void multiply_by_line(fp12 *value, const line *by, const g1_affine *p)
{
    enum { X_POWER = CURVE_IS_BN ? 1 : 2 };
    fp minus_x;
    fp2 of_x;
    fp2 of_y;
    fp_neg(&minus_x, &p->x);
    fp2_scale(&of_x, &by->of_x, &minus_x);
    fp2_scale(&of_y, &by->of_y, &p->y);

    /* Term k + 3 is the coefficient of w^k, and the three before those are what wraps around. */
    fp2_term terms[9];
    for (int k = 0; k < 6; k++) {
        terms[k + 3].value = *FP12_AT(value, k);
        if (k >= 3)
            fp2_mul_xi(&terms[k - 3].value, FP12_AT(value, k));
    }
    fp2_factor factors[3];
    fp2_factor_init(&factors[0], CURVE_IS_BN ? &of_y : &by->constant);
    fp2_factor_init(&factors[1], &of_x);
    fp2_factor_init(&factors[2], CURVE_IS_BN ? &by->constant : &of_y);
    for (int k = 0; k < 9; k++)
        fp2_term_finish(&terms[k]);
    for (int k = 0; k < 6; k++)
        fp2_dot(FP12_AT(value, k), factors, &terms[k + 3], &terms[k + 3 - X_POWER], &terms[k]);
}

/* A pair with a point at infinity contributes one. */
static void multiply_by_lines(fp12 *value, const ph_pair *pairs, size_t count, size_t step)
{
    for (size_t i = 0; i < count; i++) {
        const ph_pair *pair = &pairs[i];
        const g1_affine *p = (const g1_affine *)pair->in_g1;
        if (!pair->of_g2->is_infinity && !(fp_is_zero(&p->x) && fp_is_zero(&p->y)))
            multiply_by_line(value, (const line *)pair->of_g2->word + step, p);
    }
}

static void miller_loop(ph_gt *out, const ph_pair *pairs, size_t count)
{
    fp12 value = fp12_one();
    size_t step = 0;
    for (size_t i = 0; i < sizeof MILLER_DIGITS; i++) {
        if (i > 0)
            fp12_sqr(&value, &value);
        multiply_by_lines(&value, pairs, count, step++);
        if (MILLER_DIGITS[i] != 0)
            multiply_by_lines(&value, pairs, count, step++);
    }
    while (step < CURVE_MILLER_LINES)
        multiply_by_lines(&value, pairs, count, step++);
    if (!CURVE_IS_BN)
        value = fp12_conjugate(&value); /* The seed is negative. */
    memcpy(out, &value, sizeof value);
}

/* The next five work in the cyclotomic subgroup. z is the curve's seed. */

static fp12 product(fp12 a, fp12 b)
{
    fp12_mul(&a, &a, &b);
    return a;
}

static fp12 quotient(fp12 a, fp12 b)
{
    return product(a, fp12_conjugate(&b));
}

static fp12 square(fp12 a)
{
    cyclotomic_sqr_var(&a, 1);
    return a;
}

static fp12 to_the_z(fp12 a)
{
    static const int8_t digits[] = CURVE_SEED_DIGITS_INIT;
    fp12 odd_powers[CURVE_SEED_LARGEST_DIGIT / 2 + 1] = {a};
    if (PH_LENGTH(odd_powers) > 1)
        a = square(a);
    for (size_t i = 1; i < PH_LENGTH(odd_powers); i++)
        fp12_mul(&odd_powers[i], &odd_powers[i - 1], &a);
    fp12 power = odd_powers[digits[0] / 2];
    size_t reached = 0;
    for (size_t i = 1; i < sizeof digits; i++) {
        if (digits[i] == 0 && i + 1 < sizeof digits)
            continue;
        cyclotomic_sqr_var(&power, i - reached);
        reached = i;
        if (digits[i] > 0)
            fp12_mul(&power, &power, &odd_powers[digits[i] / 2]);
        else if (digits[i] < 0)
            power = quotient(power, odd_powers[-digits[i] / 2]);
    }
    return CURVE_IS_BN ? power : fp12_conjugate(&power);
}

#if CURVE_IS_BN

/* Fuentes-Castaneda, Knapp and Rodriguez-Henriquez: 2z(6z^2 + 3z + 1) times (p^4 - p^2 + 1)/r is
 * (a + 6z^2 + 1) + bp + ap^2 + (b - 1)p^3, for a = 12z^3 + 6z^2 + 6z and b = a - 2z. */
static fp12 hard_part(fp12 f)
{
    const fp12 to_2z = square(to_the_z(f));
    const fp12 to_6z = product(square(to_2z), to_2z);
    const fp12 to_6zz = to_the_z(to_6z);
    const fp12 to_a = product(product(to_the_z(square(to_6zz)), to_6zz), to_6z);
    const fp12 to_b = quotient(to_a, to_2z);
    const fp12 to_b_less_one = quotient(to_b, f);
    fp12 result = product(product(to_a, to_6zz), f);
    result = product(result, fp12_frobenius_power(&to_b, 1));
    result = product(result, fp12_frobenius_power(&to_a, 2));
    return product(result, fp12_frobenius_power(&to_b_less_one, 3));
}

#else

/* Hayashida, Hayasaka and Teruya: 3(p^4 - p^2 + 1)/r is (z - 1)^2 (z + p)(z^2 + p^2 - 1) + 3. */
static fp12 hard_part(fp12 f)
{
    fp12 g = quotient(to_the_z(f), f);
    g = quotient(to_the_z(g), g);
    g = product(to_the_z(g), fp12_frobenius_power(&g, 1));
    g = quotient(product(to_the_z(to_the_z(g)), fp12_frobenius_power(&g, 2)), g);
    return product(g, product(square(f), f));
}

#endif

/* To the power (p^6 - 1)(p^2 + 1), which lands in the cyclotomic subgroup. */
static fp12 easy_part(fp12 f)
{
    fp12 inverse;
    fp12_invert_var(&inverse, &f);
    f = product(fp12_conjugate(&f), inverse);
    return product(fp12_frobenius_power(&f, 2), f);
}

static void finish(ph_gt *plain, const ph_gt *values, size_t count)
{
    fp12 total = fp12_one();
    for (size_t i = 0; i < count; i++)
        fp12_mul(&total, &total, (const fp12 *)&values[i]);
    total = hard_part(easy_part(total));
    *plain = (ph_gt){{0}};
    for (size_t i = 0; i < sizeof total / sizeof(fp); i++)
        fp_from_montgomery((fp *)plain + i, (const fp *)&total + i);
}

const ph_pairing PH_INSTANCE(ph_pairing) = {
    .find_lines = find_lines,
    .miller_loop = miller_loop,
    .finish = finish,
};
