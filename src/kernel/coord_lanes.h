/* `cv`: FV_LANES coordinates of the template's group, with the bounds of lanes.h. */
#ifndef PH_KERNEL_COORD_LANES_H
#define PH_KERNEL_COORD_LANES_H

#include "curve/affine.h"
#include "field/lanes.h"

enum { CV_PARTS = AFFINE_PARTS / 2 };

typedef struct {
    fv part[CV_PARTS];
} cv;

typedef enum { X_AXIS, Y_AXIS } axis;

#define FOR_EACH_PART(i)                                                                           \
    PH_UNROLL                                                                                      \
    for (size_t i = 0; (i) < CV_PARTS; (i)++)

PH_INLINE void cv_gather(cv *r, const void *const points[FV_LANES], axis which)
{
    FOR_EACH_PART (i) {
        const fp *sources[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            sources[lane] = (const fp *)points[lane] + (size_t)which * CV_PARTS + i;
        fv_gather(&r->part[i], sources);
    }
}

/* Accepts any bounds. */
PH_INLINE void cv_reduce_and_scatter(void *const points[FV_LANES], axis which, cv *a)
{
    FOR_EACH_PART (i) {
        fp *targets[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            targets[lane] = (fp *)points[lane] + (size_t)which * CV_PARTS + i;
        fv_reduce(&a->part[i], &a->part[i]);
        fv_scatter(targets, &a->part[i]);
    }
}

PH_INLINE void cv_add(cv *r, const cv *a, const cv *b)
{
    FOR_EACH_PART (i)
        fv_add(&r->part[i], &a->part[i], &b->part[i]);
}

PH_INLINE void cv_sub(cv *r, const cv *a, const cv *b)
{
    FOR_EACH_PART (i)
        fv_sub(&r->part[i], &a->part[i], &b->part[i]);
}

PH_INLINE void cv_copy_lanes(cv *target, const cv *source, unsigned lanes)
{
    FOR_EACH_PART (i)
        fv_copy_lanes(&target->part[i], &source->part[i], lanes);
}

/* `a` is tight. */
PH_INLINE void cv_negate_lanes(cv *a, unsigned lanes)
{
    FOR_EACH_PART (i) {
        fv negated;
        fv_neg(&negated, &a->part[i]);
        fv_copy_lanes(&a->part[i], &negated, lanes);
    }
}

/* In the products below, `a` and `divisor` may be a difference or a sum of up to three tight
 * values, `b` is tight, and results are tight.
 *
 * A division by d multiplies by its conjugate and divides by its norm. The norm is in the base
 * field, so the shared inversion and its running products are too, even in G2. */
#if PH_GROUP == 1

PH_INLINE void cv_mul(cv *r, const cv *a, const cv *b)
{
    fv_mul(r->part, a->part, b->part);
}

PH_INLINE void cv_sqr(cv *r, const cv *b)
{
    fv_sqr(r->part, b->part);
}

typedef struct {
    cv value;
} cv_divisor;

PH_INLINE const fv *cv_norm(const cv_divisor *divisor)
{
    return divisor->value.part;
}

PH_INLINE void cv_update_norm(cv_divisor *divisor)
{
    (void)divisor;
}

PH_INLINE void cv_divide(cv *r, const cv *a, const cv_divisor *divisor, const fv *inverse_norm)
{
    (void)divisor;
    fv_mul(r->part, a->part, inverse_norm);
}

#else

PH_INLINE void cv_mul(cv *r, const cv *a, const cv *b)
{
    fv_complex_mul(&r->part[0], &r->part[1], &a->part[0], &a->part[1], &b->part[0], &b->part[1]);
}

PH_INLINE void cv_sqr(cv *r, const cv *b)
{
    fv sum;
    fv difference;
    fv twice_real;
    fv_add(&sum, &b->part[0], &b->part[1]);
    fv_sub(&difference, &b->part[0], &b->part[1]);
    fv_add(&twice_real, &b->part[0], &b->part[0]);
    fv_mul(&r->part[1], &twice_real, &b->part[1]);
    fv_mul(&r->part[0], &sum, &difference);
}

typedef struct {
    cv value;
    fv norm;
} cv_divisor;

PH_INLINE const fv *cv_norm(const cv_divisor *divisor)
{
    return &divisor->norm;
}

PH_INLINE void cv_update_norm(cv_divisor *divisor)
{
    fv_complex_norm(&divisor->norm, &divisor->value.part[0], &divisor->value.part[1]);
}

/* Swapping the parts of one operand and of the result conjugates the other operand. */
PH_INLINE void cv_divide(cv *r, const cv *a, const cv_divisor *divisor, const fv *inverse_norm)
{
    cv scaled;
    FOR_EACH_PART (i)
        fv_mul(&scaled.part[i], &divisor->value.part[i], inverse_norm);
    fv_complex_mul(&r->part[1], &r->part[0], &a->part[1], &a->part[0], &scaled.part[0],
                   &scaled.part[1]);
}

#endif

#endif
