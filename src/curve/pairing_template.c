/* ph_pairing, for one curve and instruction set. The template's group is G2. */
#include "curve/curve.h"
#include "curve/projective.h"
#include "curve/tower.h"

/* Signed binary digits after the leading one, highest first. */
static const int8_t MILLER_DIGITS[] = CURVE_MILLER_DIGITS_INIT;
static const int8_t SEED_DIGITS[] = CURVE_SEED_DIGITS_INIT;

typedef struct {
    fp x;
    fp y;
} g1_affine;

/* The line of_y * y - of_x * x + constant = 0 on the twist. */
typedef struct {
    fp2 of_y;
    fp2 of_x;
    fp2 constant;
} line;

static line tangent(const projective *t)
{
    line result;
    fp2 term;
    fp2_mul(&result.of_y, &t->y, &t->z);
    fp2_add(&result.of_y, &result.of_y, &result.of_y);
    fp2_sqr(&term, &t->x);
    coord_triple(&result.of_x, &term);
    fp2_sqr(&term, &t->z);
    fp2_mul(&term, &term, &THREE_B);
    fp2_sqr(&result.constant, &t->y);
    fp2_sub(&result.constant, &result.constant, &term);
    return result;
}

static line chord(const projective *t, const affine *q)
{
    line result;
    fp2 term;
    fp2_mul(&term, &q->x, &t->z);
    fp2_sub(&result.of_y, &t->x, &term);
    fp2_mul(&term, &q->y, &t->z);
    fp2_sub(&result.of_x, &t->y, &term);
    fp2_mul(&result.constant, &result.of_x, &q->x);
    fp2_mul(&term, &result.of_y, &q->y);
    fp2_sub(&result.constant, &result.constant, &term);
    return result;
}

/* Multiplies `value` by the line at `p`, which untwists to three of the six powers of w. */
static void multiply_by_line(fp12 *value, line by, const g1_affine *p)
{
    fp2_scale(&by.of_y, &by.of_y, &p->y);
    fp2_scale(&by.of_x, &by.of_x, &p->x);
    fp2_neg(&by.of_x, &by.of_x);
    const fp2 *of_one = CURVE_IS_BN ? &by.of_y : &by.constant;
    const fp2 *of_cube = CURVE_IS_BN ? &by.constant : &by.of_y;
    const int x_power = CURVE_IS_BN ? 1 : 2;

    fp2 sums[9] = {0};
    for (int k = 0; k < 6; k++) {
        fp2 term;
        fp2_mul(&term, FP12_AT(value, k), of_one);
        fp2_add(&sums[k], &sums[k], &term);
        fp2_mul(&term, FP12_AT(value, k), &by.of_x);
        fp2_add(&sums[k + x_power], &sums[k + x_power], &term);
        fp2_mul(&sums[k + 3], FP12_AT(value, k), of_cube);
    }
    for (int k = 0; k < 3; k++) {
        fp2_mul_xi(&sums[k + 6], &sums[k + 6]);
        fp2_add(FP12_AT(value, k), &sums[k], &sums[k + 6]);
        *FP12_AT(value, k + 3) = sums[k + 3];
    }
}

static void add_step(fp12 *value, projective *t, affine q, int sign, const g1_affine *p)
{
    if (sign < 0)
        fp2_neg(&q.y, &q.y);
    multiply_by_line(value, chord(t, &q), p);
    const projective addend = projective_from_affine(&q);
    projective_add(t, t, &addend);
}

static affine twist_frobenius(affine q)
{
    fp2_conjugate(&q.x, &q.x);
    fp2_conjugate(&q.y, &q.y);
    fp2_mul(&q.x, &q.x, &FROBENIUS[2]);
    fp2_mul(&q.y, &q.y, &FROBENIUS[3]);
    return q;
}

static fp12 miller_value(const g1_affine *p, const affine *q)
{
    fp12 value = fp12_one();
    if (ph_is_zero(p, sizeof *p) || affine_is_infinity(q))
        return value;
    projective t = projective_from_affine(q);
    for (size_t i = 0; i < PH_LENGTH(MILLER_DIGITS); i++) {
        fp12_sqr(&value, &value);
        multiply_by_line(&value, tangent(&t), p);
        projective_double(&t, &t);
        if (MILLER_DIGITS[i] != 0)
            add_step(&value, &t, *q, MILLER_DIGITS[i], p);
    }
    if (!CURVE_IS_BN)
        return fp12_conjugate(&value); /* The seed is negative. */
    const affine image = twist_frobenius(*q);
    add_step(&value, &t, image, 1, p);
    add_step(&value, &t, twist_frobenius(image), -1, p);
    return value;
}

static void miller_loop(ph_gt *out, const ph_point *in_g1, const ph_point *in_g2)
{
    const fp12 value = miller_value((const g1_affine *)in_g1, (const affine *)in_g2);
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
    fp12_cyclotomic_sqr(&a, &a);
    return a;
}

static fp12 to_the_z(fp12 a)
{
    const fp12 inverse = fp12_conjugate(&a);
    fp12 power = a;
    for (size_t i = 0; i < PH_LENGTH(SEED_DIGITS); i++) {
        fp12_cyclotomic_sqr(&power, &power);
        if (SEED_DIGITS[i] != 0)
            fp12_mul(&power, &power, SEED_DIGITS[i] > 0 ? &a : &inverse);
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

const ph_pairing PH_INSTANCE(ph_pairing) = {.miller_loop = miller_loop, .finish = finish};
