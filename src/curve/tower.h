/* Fp6 = Fp2[v]/(v^3 - xi) and Fp12 = Fp6[w]/(w^2 - v), so w^6 = xi. Outputs may alias inputs. */
#ifndef PH_CURVE_TOWER_H
#define PH_CURVE_TOWER_H

#include PH_CURVE_HEADER
#include "field/fp2.h"

typedef struct {
    fp2 of_v[3];
} fp6;

typedef struct {
    fp6 even;
    fp6 odd;
} fp12;

/* The coefficient of w^k. */
#define FP12_AT(a, k) ((k) % 2 ? &(a)->odd.of_v[(k) / 2] : &(a)->even.of_v[(k) / 2])

/* Entry k is w^(k(p - 1)). */
static const fp2 FROBENIUS[6] = CURVE_FROBENIUS_INIT;

PH_OUT_OF_LINE void fp2_mul_xi(fp2 *r, const fp2 *a)
{
    fp real;
    if (CURVE_XI_REAL == 1) {
        fp_sub(&real, &a->real, &a->imaginary);
        fp_add(&r->imaginary, &a->imaginary, &a->real);
    } else {
        ph_words_sub(real.word, FP_MODULUS.word, a->imaginary.word, FP_WORDS);
        fp_mul_small_add(&real, CURVE_XI_REAL, &a->real, &real);
        fp_mul_small_add(&r->imaginary, CURVE_XI_REAL, &a->imaginary, &a->real);
    }
    r->real = real;
}

static inline void fp6_add(fp6 *r, const fp6 *a, const fp6 *b)
{
    for (int i = 0; i < 3; i++)
        fp2_add(&r->of_v[i], &a->of_v[i], &b->of_v[i]);
}

static inline void fp6_sub(fp6 *r, const fp6 *a, const fp6 *b)
{
    for (int i = 0; i < 3; i++)
        fp2_sub(&r->of_v[i], &a->of_v[i], &b->of_v[i]);
}

/* a + bv. The result must not be b. */
static inline void fp6_add_times_v(fp6 *r, const fp6 *a, const fp6 *b)
{
    fp2 wrapped;
    fp2_mul_xi(&wrapped, &b->of_v[2]);
    fp2_add(&r->of_v[1], &a->of_v[1], &b->of_v[0]);
    fp2_add(&r->of_v[2], &a->of_v[2], &b->of_v[1]);
    fp2_add(&r->of_v[0], &a->of_v[0], &wrapped);
}

PH_OUT_OF_LINE void fp6_mul(fp6 *r, const fp6 *a, const fp6 *b)
{
    /* cross[k] becomes a[i] * b[j] + a[j] * b[i], for the two indices other than k. */
    fp2 diagonal[3];
    fp2 cross[3];
    PH_UNROLL
    for (int k = 0; k < 3; k++) {
        fp2 sum;
        fp2_add(&cross[k], &a->of_v[(k + 1) % 3], &a->of_v[(k + 2) % 3]);
        fp2_add(&sum, &b->of_v[(k + 1) % 3], &b->of_v[(k + 2) % 3]);
        fp2_mul(&diagonal[k], &a->of_v[k], &b->of_v[k]);
        fp2_mul(&cross[k], &cross[k], &sum);
    }
    PH_UNROLL
    for (int offset = 1; offset <= 2; offset++) {
        PH_UNROLL
        for (int k = 0; k < 3; k++)
            fp2_sub(&cross[k], &cross[k], &diagonal[(k + offset) % 3]);
    }
    fp2_mul_xi(&r->of_v[0], &cross[0]);
    fp2_mul_xi(&r->of_v[1], &diagonal[2]);
    fp2_add(&r->of_v[2], &cross[1], &diagonal[1]);
    fp2_add(&r->of_v[0], &r->of_v[0], &diagonal[0]);
    fp2_add(&r->of_v[1], &r->of_v[1], &cross[2]);
}

/* a(b0 + b1 v), in five products. */
PH_OUT_OF_LINE void fp6_mul_linear(fp6 *r, const fp6 *a, const fp2 *b0, const fp2 *b1)
{
    fp2 low;
    fp2 high;
    fp2 cross;
    fp2 wrapped;
    fp2_add(&cross, &a->of_v[0], &a->of_v[1]);
    fp2_add(&wrapped, b0, b1);
    fp2_mul(&low, &a->of_v[0], b0);
    fp2_mul(&high, &a->of_v[1], b1);
    fp2_mul(&cross, &cross, &wrapped);
    fp2_mul(&wrapped, &a->of_v[2], b1);
    fp2_mul(&r->of_v[2], &a->of_v[2], b0);
    fp2_sub(&cross, &cross, &low);
    fp2_mul_xi(&wrapped, &wrapped);
    fp2_sub(&r->of_v[1], &cross, &high);
    fp2_add(&r->of_v[2], &r->of_v[2], &high);
    fp2_add(&r->of_v[0], &low, &wrapped);
}

/* Multiplies each coefficient of w^k by w^(k(p - 1)), after conjugating it: a^p. */
static inline void fp12_frobenius(fp12 *r, const fp12 *a)
{
    for (int k = 0; k < 6; k++) {
        fp2_conjugate(FP12_AT(r, k), FP12_AT(a, k));
        fp2_mul(FP12_AT(r, k), FP12_AT(r, k), &FROBENIUS[k]);
    }
}

/* a^(p^times) */
static inline fp12 fp12_frobenius_power(const fp12 *a, int times)
{
    fp12 result = *a;
    for (int i = 0; i < times; i++)
        fp12_frobenius(&result, &result);
    return result;
}

/* a^(p^6), which is the inverse in the cyclotomic subgroup. */
static inline fp12 fp12_conjugate(const fp12 *a)
{
    fp12 result = {.even = a->even};
    fp6_sub(&result.odd, &result.odd, &a->odd);
    return result;
}

static inline fp12 fp12_one(void)
{
    return (fp12){.even.of_v[0] = FP2_ONE};
}

/* A product, from those of its factors' even halves, of their odd halves, and of their sums. */
static inline void fp12_from_karatsuba(fp12 *r, const fp6 *evens, const fp6 *odds, const fp6 *sums)
{
    fp6_sub(&r->odd, sums, evens);
    fp6_sub(&r->odd, &r->odd, odds);
    fp6_add_times_v(&r->even, evens, odds);
}

PH_OUT_OF_LINE void fp12_mul(fp12 *r, const fp12 *a, const fp12 *b)
{
    fp6 evens;
    fp6 odds;
    fp6 sum_a;
    fp6 sum_b;
    fp6_mul(&evens, &a->even, &b->even);
    fp6_mul(&odds, &a->odd, &b->odd);
    fp6_add(&sum_a, &a->even, &a->odd);
    fp6_add(&sum_b, &b->even, &b->odd);
    fp6_mul(&sum_a, &sum_a, &sum_b);
    fp12_from_karatsuba(r, &evens, &odds, &sum_a);
}

/* (e + ow)^2 = (e + o)(e + vo) - eo - veo + 2eow */
static inline void fp12_sqr(fp12 *r, const fp12 *a)
{
    fp6 mixed;
    fp6 sum;
    fp6 skewed_sum;
    fp6_mul(&mixed, &a->even, &a->odd);
    fp6_add(&sum, &a->even, &a->odd);
    fp6_add_times_v(&skewed_sum, &a->even, &a->odd);
    fp6_mul(&r->even, &sum, &skewed_sum);
    fp6_add(&r->odd, &mixed, &mixed);
    fp6_add_times_v(&sum, &mixed, &mixed);
    fp6_sub(&r->even, &r->even, &sum);
}

/* The product of all six conjugates of `a` over Fp2 lies in Fp2, where inverting is cheap. */
static inline void fp12_invert_var(fp12 *r, const fp12 *a)
{
    fp12 others = fp12_conjugate(a);
    fp12 norm;
    fp12_mul(&norm, a, &others);
    for (int times = 2; times <= 4; times += 2) {
        const fp12 conjugate = fp12_frobenius_power(&norm, times);
        fp12_mul(&others, &others, &conjugate);
    }
    fp12_mul(&norm, a, &others);
    fp2_invert_var(FP12_AT(&norm, 0), FP12_AT(&norm, 0));
    fp12_mul(r, &others, &norm);
}

/* Squares low + high * w^3, an element of Fp4. */
static inline void fp4_sqr(fp2 *r_low, fp2 *r_high, const fp2 *low, const fp2 *high)
{
    fp2 low_squared;
    fp2 high_squared;
    fp2_add(r_high, low, high);
    fp2_sqr(&high_squared, high);
    fp2_sqr(&low_squared, low);
    fp2_sqr(r_high, r_high);
    fp2_mul_xi(r_low, &high_squared);
    fp2_sub(r_high, r_high, &low_squared);
    fp2_add(r_low, r_low, &low_squared);
    fp2_sub(r_high, r_high, &high_squared);
}

/* Granger and Scott's squaring, valid only in the cyclotomic subgroup. With a = A + Bw + Cw^2 over
 * Fp4, it is 3(A^2 + C^2 w^4 + B^2 w^2) minus twice the conjugate of a. */
static inline void fp12_cyclotomic_sqr(fp12 *r, const fp12 *a)
{
    fp2 squares[6];
    fp4_sqr(&squares[0], &squares[3], FP12_AT(a, 0), FP12_AT(a, 3));
    fp4_sqr(&squares[2], &squares[5], FP12_AT(a, 1), FP12_AT(a, 4));
    fp4_sqr(&squares[4], &squares[1], FP12_AT(a, 2), FP12_AT(a, 5));
    fp2_mul_xi(&squares[1], &squares[1]);
    /* In three passes, so that neighbouring sums do not wait for each other. */
    PH_UNROLL
    for (int k = 0; k < 6; k++)
        (k % 2 ? fp2_add : fp2_sub)(FP12_AT(r, k), &squares[k], FP12_AT(a, k));
    fp6_add(&r->even, &r->even, &r->even);
    fp6_add(&r->odd, &r->odd, &r->odd);
    PH_UNROLL
    for (int k = 0; k < 6; k++)
        fp2_add(FP12_AT(r, k), FP12_AT(r, k), &squares[k]);
}

#endif
