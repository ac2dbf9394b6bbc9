/* One lane, always fully reduced: the portable and ADX forms of lanes.h. */
#ifndef PH_FIELD_LANES_SINGLE_H
#define PH_FIELD_LANES_SINGLE_H

#include "field/fp2.h"

#define FV_LANES 1
#define FV_BUTTERFLY_WEIGHT 1

typedef fp fv;
typedef fp fv_element;
typedef fp fv_factor;
typedef fp fv_factors;

PH_INLINE void fv_gather(fv *r, const fp *const sources[FV_LANES])
{
    *r = *sources[0];
}

PH_INLINE void fv_scatter(fp *const targets[FV_LANES], const fv *a)
{
    *targets[0] = *a;
}

PH_INLINE void fv_copy_lanes(fv *target, const fv *source, unsigned lanes)
{
    fp_copy_if(target, source, ph_mask(lanes));
}

PH_INLINE void fv_add(fv *r, const fv *a, const fv *b)
{
    fp_add(r, a, b);
}

PH_INLINE void fv_sub(fv *r, const fv *a, const fv *b)
{
    fp_sub(r, a, b);
}

PH_INLINE void fv_neg(fv *r, const fv *a)
{
    fp_neg(r, a);
}

PH_INLINE void fv_copy(fv *r, const fv *a)
{
    if (r != a)
        *r = *a;
}

#define fv_scatter_elements fv_scatter
#define fv_reduce fv_copy
#define fv_enter fv_copy
#define fv_leave fv_copy

PH_INLINE void fv_enter_plain(fv *r, const fv *a)
{
    fp_to_montgomery(r, a);
}

PH_INLINE unsigned fv_suspect_zero(const fv *a)
{
    return fp_is_zero(a);
}

PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b)
{
    fp_mul(r, a, b);
}

PH_INLINE void fv_sqr(fv *r, const fv *a)
{
    fp_sqr(r, a);
}

PH_INLINE void fv_complex_mul(fv *r_real, fv *r_imaginary, const fv *a_real, const fv *a_imaginary,
                              const fv *b_real, const fv *b_imaginary)
{
    fp2 product;
    fp2_mul(&product, &(fp2){*a_real, *a_imaginary}, &(fp2){*b_real, *b_imaginary});
    *r_real = product.real;
    *r_imaginary = product.imaginary;
}

PH_INLINE void fv_complex_norm(fv *r, const fv *a_real, const fv *a_imaginary)
{
    fp square;
    fp_sqr(&square, a_imaginary);
    fp_sqr(r, a_real);
    fp_add(r, r, &square);
}

static inline void fv_factor_init(fv_factor *factor, const fp *constant)
{
    *factor = *constant;
}

PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor)
{
    fp_mul(r, a, factor);
}

PH_INLINE void fv_butterfly(fv *low, fv *high, const fv_factor *factor)
{
    fv product;
    fv_mul_factor(&product, high, factor);
    fv_sub(high, low, &product);
    fv_add(low, low, &product);
}

#define fv_factors_init fv_copy

PH_INLINE void fv_mul_factors(fv *a, const fv_factors *factors)
{
    fv_mul(a, factors, a);
}

#endif
