/* `fv`: FV_LANES elements of the template's field, side by side. Kernels are written once over it.
 *
 * Sums are left unreduced, so each function states what it needs of two bounds: on the value, in
 * multiples of p, and on the limbs, in multiples of a full limb. A "tight" vector has a value below
 * 2p and limbs of bound 1. Debug builds track both bounds and assert every contract, for the worst
 * case rather than for the values at hand.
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

/* Loads one element into each lane, as it is: below p, or from fv_scatter. The result is tight. */
PH_INLINE void fv_gather(fv *r, const fp *const sources[FV_LANES]);
/* Stores a tight vector as it is, so possibly not below p. */
PH_INLINE void fv_scatter(fp *const targets[FV_LANES], const fv *a);
/* Copies the lanes whose bits are set. */
PH_INLINE void fv_copy_lanes(fv *target, const fv *source, unsigned lanes);

/* Bounds add up. */
PH_INLINE void fv_add(fv *r, const fv *a, const fv *b);
/* `b` is tight. Adds 3 to the value bound of `a` and 2 to its limb bound. */
PH_INLINE void fv_sub(fv *r, const fv *a, const fv *b);
/* As fv_sub from zero. */
PH_INLINE void fv_neg(fv *r, const fv *a);
/* Brings the limb bound back to 1. */
PH_INLINE void fv_carry(fv *r, const fv *a);
/* Makes a vector tight. */
PH_INLINE void fv_reduce(fv *r, const fv *a);
/* Takes a tight vector below p. */
PH_INLINE void fv_normalize(fv *r, const fv *a);
/* The lanes that may be zero modulo p, for a value bound up to 8. False alarms are rare. */
PH_INLINE unsigned fv_suspect_zero(const fv *a);

/* Products are tight. The product of the value bounds may reach FV_VALUE_BUDGET, and that of the
 * limb bounds FV_LIMB_BUDGET (at least 6). The value budget is at least 70, except that 5 limbs of
 * 52 bits leave BLS12-381's scalars 35. That still covers 32 times a product of tight vectors. */
PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b);
PH_INLINE void fv_sqr(fv *r, const fv *a);
PH_INLINE void fv_enter(fv *r, const fv *a);
PH_INLINE void fv_leave(fv *r, const fv *a);

/* Base fields only: the parts of Fp2 arithmetic that can share a reduction. `a` may have value
 * bound 6 and any limb bound, `b` is tight, and the results are tight. */
PH_INLINE void fv_complex_mul(fv *r_real, fv *r_imaginary, const fv *a_real, const fv *a_imaginary,
                              const fv *b_real, const fv *b_imaginary);
PH_INLINE void fv_complex_norm(fv *r, const fv *a_real, const fv *a_imaginary);

/* Scalar fields only: a constant prepared so that multiplying all lanes by it is cheaper than
 * fv_mul. The product is tight and keeps the radix of `a`, whose limb bound may reach
 * FV_LIMB_BUDGET. */
static inline void fv_factor_init(fv_factor *factor, const fp *constant);
PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor);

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
    fv normal;
    fv_normalize(&normal, a);
    fv_scatter(targets, &normal);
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
