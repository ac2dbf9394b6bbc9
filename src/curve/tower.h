/* Fp6 = Fp2[v]/(v^3 - xi) and Fp12 = Fp6[w]/(w^2 - v), so w^6 = xi. Outputs may alias inputs. */
#ifndef PH_CURVE_TOWER_H
#define PH_CURVE_TOWER_H

#include PH_CURVE_HEADER
#include "field/fp2_dot.h"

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

/* Each coefficient is one sum of three products. Term k + 2 is a's coefficient of v^k, and the two
 * before those are what wraps around. */
PH_OUT_OF_LINE void fp6_mul(fp6 *r, const fp6 *a, const fp6 *b)
{
    fp2_term terms[5];
    fp2_factor factors[3];
    for (int k = 0; k < 3; k++) {
        terms[k + 2].value = a->of_v[k];
        if (k > 0)
            fp2_mul_xi(&terms[k - 1].value, &a->of_v[k]);
        fp2_factor_init(&factors[k], &b->of_v[k]);
    }
    for (int k = 0; k < 5; k++)
        fp2_term_finish(&terms[k]);
    for (int k = 0; k < 3; k++)
        fp2_dot(&r->of_v[k], factors, &terms[k + 2], &terms[k + 1], &terms[k]);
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
    fp6_mul(&r->odd, &sum_a, &sum_b);
    fp6_sub(&r->odd, &r->odd, &evens);
    fp6_sub(&r->odd, &r->odd, &odds);
    fp6_add_times_v(&r->even, &evens, &odds);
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

#endif
