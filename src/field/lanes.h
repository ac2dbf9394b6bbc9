/* `fv`: FV_LANES elements of the template's field, side by side. Kernels are written once over it.
 *
 * Sums are left unreduced. Whatever is loaded, multiplied or reduced is "tight", and a vector's
 * weight is the number of tight ones that it is a sum or a difference of. Each function states the
 * weights that it takes. The most is 4 in a base field, and 12 in a scalar field. Debug builds
 * track each vector's bounds and assert every contract, for the worst case rather than for the
 * values at hand.
 *
 * Products divide by the lane radix, which need not be fp's R. fv_enter and fv_leave convert. Data
 * that is only ever multiplied by constants can stay in its own radix.
 *
 * Outputs may alias inputs. Nothing here promises constant time. */
#ifndef PH_FIELD_LANES_H
#define PH_FIELD_LANES_H

#include "field/fp.h"

#if PH_USE_IFMA
#include "field/lanes_ifma.h"
#elif PH_USE_AVX2
#include "field/lanes_avx2.h"
#else
#include "field/lanes_single.h"
#endif

/* One bit for each lane. */
#define FV_ALL_LANES ((1U << FV_LANES) - 1)

/* Loads one element into each lane, as it is. */
PH_INLINE void fv_gather(fv *r, const fp *const sources[FV_LANES]);
/* Stores each lane below p. The first takes a tight vector, and the second any. */
PH_INLINE void fv_scatter(fp *const targets[FV_LANES], const fv *a);
PH_INLINE void fv_scatter_sum(fp *const targets[FV_LANES], const fv *a);

/* An fv_element is one lane of a tight vector, in the form that is quickest to load again. Zero
 * bytes stand for zero, and a zero that is gathered, entered and scattered gives those. */
PH_INLINE void fv_gather_elements(fv *r, const fv_element *const sources[FV_LANES]);
PH_INLINE void fv_scatter_elements(fv_element *const targets[FV_LANES], const fv *a);
PH_INLINE void fv_element_negate_if(fv_element *r, const fv_element *a, bool negate);

/* Unlike an assignment, which may move halves, this does not stall the next load of a limb. */
PH_INLINE void fv_copy(fv *r, const fv *a);
/* Copies the lanes whose bits are set. */
PH_INLINE void fv_copy_lanes(fv *target, const fv *source, unsigned lanes);

PH_INLINE void fv_add(fv *r, const fv *a, const fv *b);
/* What is subtracted or negated is tight. A negated vector has weight 1, but is not tight. */
PH_INLINE void fv_sub(fv *r, const fv *a, const fv *b);
PH_INLINE void fv_neg(fv *r, const fv *a);
PH_INLINE void fv_negate_lanes(fv *a, unsigned lanes);
/* Makes a vector tight. */
PH_INLINE void fv_reduce(fv *r, const fv *a);
/* The lanes that may be zero modulo p, for a weight up to 2. False alarms are rare. */
PH_INLINE unsigned fv_suspect_zero(const fv *a);

/* The operands' weights may multiply to 4. In a scalar field, a weight of 11 may also be multiplied
 * by a product of two products, or by a result of fv_mul_factors. */
PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b);
PH_INLINE void fv_sqr(fv *r, const fv *a);
/* These take tight vectors. The second is for values that are not in Montgomery form. */
PH_INLINE void fv_enter(fv *r, const fv *a);
PH_INLINE void fv_enter_plain(fv *r, const fv *a);
PH_INLINE void fv_leave(fv *r, const fv *a);

/* Base fields only: products plus a `c` of any weight, with tight results. */
PH_INLINE void fv_mul_add(fv *r, const fv *a, const fv *b, const fv *c);
PH_INLINE void fv_sqr_add(fv *r, const fv *a, const fv *c);
/* Base fields only: the parts of Fp2 arithmetic that can share a reduction. `a` may have weight 2,
 * and `b` is tight. */
PH_INLINE void fv_complex_mul(fv *r_real, fv *r_imaginary, const fv *a_real, const fv *a_imaginary,
                              const fv *b_real, const fv *b_imaginary);
/* The same plus `c`, which has weight 1, on real and imaginary parts side by side. The result is
 * tight, and may alias only `c`. */
PH_INLINE void fv_complex_mul_add(fv r[2], const fv a[2], const fv b[2], const fv c[2]);
PH_INLINE void fv_complex_norm(fv *r, const fv *a_real, const fv *a_imaginary);

/* Scalar fields only: a constant prepared so that multiplying all lanes by it is cheaper than
 * fv_mul. The product keeps the radix of `a`, which may have any weight. */
static inline void fv_factor_init(fv_factor *factor, const fp *constant);
PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor);
/* Gives low + high * factor and low - high * factor, which both weigh FV_BUTTERFLY_WEIGHT more than
 * `low`. `high` has a weight of up to 11. */
PH_INLINE void fv_butterfly(fv *low, fv *high, const fv_factor *factor);
/* A constant for each lane, in place of many fv_mul by one vector. Both are tight. */
static inline void fv_factors_init(fv_factors *factors, const fv *constants);
PH_INLINE void fv_mul_factors(fv *a, const fv_factors *factors);

#if !PH_USE_AVX2 /* The integer forms share these. */

/* Their fv_element is an fp below 2p with IFMA, and below p otherwise. */
PH_INLINE void fv_element_negate_if(fv_element *r, const fv_element *a, bool negate)
{
    const uint64_t mask = ph_mask(negate & !fp_is_zero(a));
    fp negated = FP_MODULUS;
    PH_UNROLL
    for (size_t w = 0; PH_USE_IFMA && w < FP_WORDS; w++)
        negated.word[w] = FP_MODULUS.word[w] << 1 | (w > 0 ? FP_MODULUS.word[w - 1] >> 63 : 0);
    ph_words_sub(negated.word, negated.word, a->word, FP_WORDS);
    PH_UNROLL
    for (size_t w = 0; w < FP_WORDS; w++)
        r->word[w] = a->word[w] ^ ((a->word[w] ^ negated.word[w]) & mask);
}

PH_INLINE void fv_negate_lanes(fv *a, unsigned lanes)
{
    fv negated;
    fv_neg(&negated, a);
    fv_copy_lanes(a, &negated, lanes);
}

PH_INLINE void fv_scatter_sum(fp *const targets[FV_LANES], const fv *a)
{
    fv tight;
    fv_reduce(&tight, a);
    fv_scatter(targets, &tight);
}

PH_INLINE void fv_mul_add(fv *r, const fv *a, const fv *b, const fv *c)
{
    fv sum;
    fv_mul(&sum, a, b);
    fv_add(&sum, &sum, c);
    fv_reduce(r, &sum);
}

PH_INLINE void fv_sqr_add(fv *r, const fv *a, const fv *c)
{
    fv sum;
    fv_sqr(&sum, a);
    fv_add(&sum, &sum, c);
    fv_reduce(r, &sum);
}

PH_INLINE void fv_complex_mul_add(fv r[2], const fv a[2], const fv b[2], const fv c[2])
{
    fv sum[2];
    fv_complex_mul(&sum[0], &sum[1], &a[0], &a[1], &b[0], &b[1]);
    PH_UNROLL
    for (size_t i = 0; i < 2; i++) {
        fv_add(&sum[i], &sum[i], &c[i]);
        fv_reduce(&r[i], &sum[i]);
    }
}

PH_INLINE void fv_gather_elements(fv *r, const fv_element *const sources[FV_LANES])
{
    fv_gather(r, sources);
}

#endif

/* Loads `count` consecutive elements, 1 <= count. Any further lanes repeat the last. */
PH_INLINE void fv_load(fv *r, const fp *elements, size_t count)
{
    const fp *sources[FV_LANES];
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        sources[lane] = &elements[lane < count ? lane : count - 1];
    fv_gather(r, sources);
}

/* Stores the first `count` lanes of a tight vector, or all if there are fewer, each below p. */
PH_INLINE void fv_store(fp *elements, const fv *a, size_t count)
{
    fp unused;
    fp *targets[FV_LANES];
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        targets[lane] = lane < count ? &elements[lane] : &unused;
    fv_scatter(targets, a);
}

/* The lanes that are zero modulo p. It is much slower than fv_suspect_zero. */
static inline unsigned fv_zero_lanes(const fv *a)
{
    fp values[FV_LANES];
    fv tight;
    fv_reduce(&tight, a);
    fv_store(values, &tight, FV_LANES);
    unsigned lanes = 0;
    for (size_t lane = 0; lane < FV_LANES; lane++)
        lanes |= (unsigned)fp_is_zero(&values[lane]) << lane;
    return lanes;
}

/* Puts a constant in every lane, in the lane radix. */
static inline void fv_splat(fv *r, const fp *constant)
{
    fv_load(r, constant, 1);
    fv_enter(r, r);
}

/* Inverts a tight vector with no zero lane. */
static inline void fv_invert(fv *r, const fv *a)
{
    fp values[FV_LANES];
    fp inverses[FV_LANES];
    fv_leave(r, a);
    fv_store(values, r, FV_LANES);
    fp_invert_many_var(inverses, values, FV_LANES);
    fv_load(r, inverses, FV_LANES);
    fv_enter(r, r);
}

#endif
