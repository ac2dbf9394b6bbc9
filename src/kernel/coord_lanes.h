/* `cv`: FV_LANES coordinates of the template's group, with the weights of lanes.h. */
#ifndef PH_KERNEL_COORD_LANES_H
#define PH_KERNEL_COORD_LANES_H

#include "curve/affine.h"
#include "field/lanes.h"

enum { CV_PARTS = AFFINE_PARTS / 2 };

typedef struct {
    fv part[CV_PARTS];
} cv;

typedef enum { X_AXIS, Y_AXIS } axis;

/* A point in the kernel's form. */
typedef struct {
    fv_element axis[2][CV_PARTS];
} lane_point;

#define FOR_EACH_PART(i)                                                                           \
    PH_UNROLL                                                                                      \
    for (size_t i = 0; (i) < CV_PARTS; (i)++)

PH_INLINE void cv_gather(cv *r, const void *const points[FV_LANES], axis which)
{
    FOR_EACH_PART (i) {
        const fv_element *sources[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            sources[lane] = &((const lane_point *)points[lane])->axis[which][i];
        fv_gather_elements(&r->part[i], sources);
    }
}

/* `a` is tight. */
PH_INLINE void cv_scatter(void *const points[FV_LANES], axis which, const cv *a)
{
    FOR_EACH_PART (i) {
        fv_element *targets[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            targets[lane] = &((lane_point *)points[lane])->axis[which][i];
        fv_scatter_elements(targets, &a->part[i]);
    }
}

PH_INLINE unsigned cv_zero_lanes(const cv *a)
{
    unsigned lanes = FV_ALL_LANES;
    FOR_EACH_PART (i)
        lanes &= fv_zero_lanes(&a->part[i]);
    return lanes;
}

PH_INLINE void cv_reduce(cv *r, const cv *a)
{
    FOR_EACH_PART (i)
        fv_reduce(&r->part[i], &a->part[i]);
}

PH_INLINE void cv_copy(cv *r, const cv *a)
{
    FOR_EACH_PART (i)
        fv_copy(&r->part[i], &a->part[i]);
}

static inline void cv_splat(cv *r, const coord *constant)
{
    FOR_EACH_PART (i)
        fv_splat(&r->part[i], (const fp *)constant + i);
}

/* Both are tight. */
PH_INLINE void cv_scale(cv *r, const cv *a, const fv *factor)
{
    FOR_EACH_PART (i)
        fv_mul(&r->part[i], &a->part[i], factor);
}

PH_INLINE void cv_neg(cv *r, const cv *a)
{
    FOR_EACH_PART (i)
        fv_neg(&r->part[i], &a->part[i]);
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
    FOR_EACH_PART (i)
        fv_negate_lanes(&a->part[i], lanes);
}

/* In the products below, `a` and `divisor` may have weight 2, `b` is tight, `c` has weight 1 in a
 * product and any in a square, and results are tight.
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

PH_INLINE void cv_mul_add(cv *r, const cv *a, const cv *b, const cv *c)
{
    fv_mul_add(r->part, a->part, b->part, c->part);
}

PH_INLINE void cv_sqr_add(cv *r, const cv *b, const cv *c)
{
    fv_sqr_add(r->part, b->part, c->part);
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

/* A square is (real + imaginary)(real - imaginary) + 2 real * imaginary i. */
typedef struct {
    fv sum;
    fv difference;
    fv twice_real;
} square_factors;

PH_INLINE void find_square_factors(square_factors *factors, const cv *b)
{
    fv_add(&factors->sum, &b->part[0], &b->part[1]);
    fv_sub(&factors->difference, &b->part[0], &b->part[1]);
    fv_add(&factors->twice_real, &b->part[0], &b->part[0]);
}

PH_INLINE void cv_sqr(cv *r, const cv *b)
{
    square_factors factors;
    find_square_factors(&factors, b);
    fv_mul(&r->part[1], &factors.twice_real, &b->part[1]);
    fv_mul(&r->part[0], &factors.sum, &factors.difference);
}

PH_INLINE void cv_mul_add(cv *r, const cv *a, const cv *b, const cv *c)
{
    fv_complex_mul_add(r->part, a->part, b->part, c->part);
}

PH_INLINE void cv_sqr_add(cv *r, const cv *b, const cv *c)
{
    square_factors factors;
    find_square_factors(&factors, b);
    fv_mul_add(&r->part[1], &factors.twice_real, &b->part[1], &c->part[1]);
    fv_mul_add(&r->part[0], &factors.sum, &factors.difference, &c->part[0]);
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
    cv_scale(&scaled, &divisor->value, inverse_norm);
    fv_complex_mul(&r->part[1], &r->part[0], &a->part[1], &a->part[0], &scaled.part[0],
                   &scaled.part[1]);
}

#endif

#endif
