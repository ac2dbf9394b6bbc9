/* The template's group: `coord` is fp in G1 and fp2 in G2, and `affine` is a packed point. */
#ifndef PH_CURVE_AFFINE_H
#define PH_CURVE_AFFINE_H

#include PH_CURVE_HEADER
#include "field/fp2.h"

#if PH_GROUP == 1
typedef fp coord;
#define COORD(name) fp_##name
#define COORD_ONE FP_ONE
#define GROUP_CONSTANT(name) G1_##name##_INIT
#else
typedef fp2 coord;
#define COORD(name) fp2_##name
#define COORD_ONE FP2_ONE
#define GROUP_CONSTANT(name) G2_##name##_INIT
#endif

#define coord_add COORD(add)
#define coord_sub COORD(sub)
#define coord_neg COORD(neg)
#define coord_mul COORD(mul)
#define coord_sqr COORD(sqr)
#define coord_invert COORD(invert)
#define coord_invert_var COORD(invert_var)
#define coord_sqrt_var COORD(sqrt_var)
#define coord_equal COORD(equal)
#define coord_is_zero COORD(is_zero)
#define coord_is_reduced_var COORD(is_reduced_var)
#define coord_copy_if COORD(copy_if)

/* Infinity is (0, 0), which is on neither curve. */
typedef struct {
    coord x;
    coord y;
} affine;

/* A point, seen as an array of base-field elements, has this many. */
enum { AFFINE_PARTS = sizeof(affine) / sizeof(fp) };

static inline bool affine_is_infinity(const affine *a)
{
    return (int)coord_is_zero(&a->x) & (int)coord_is_zero(&a->y);
}

#endif
