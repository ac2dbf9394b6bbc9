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

static inline void coord_triple(coord *r, const coord *a)
{
    coord twice;
    coord_add(&twice, a, a);
    coord_add(r, &twice, a);
}

/* Multiplies by 3b, for the curve's b, which in G1 is a small integer. */
static inline void coord_mul_3b(coord *r, const coord *a)
{
#if PH_GROUP == 1
    fp_mul_small_add(r, G1_3B, a, &FP_ZERO);
#else
    static const coord three_b = G2_3B_INIT;
    coord_mul(r, a, &three_b);
#endif
}

#if PH_GROUP == 2
/* The endomorphism psi: untwist, apply Frobenius, and twist again. On G2 it multiplies by p. It
 * takes the first two coordinates of an affine point or a Jacobian one. */
static inline void apply_psi(fp2 *x, fp2 *y)
{
    static const fp2 factors[2] = G2_PSI_INIT;
    fp2_conjugate(x, x);
    fp2_conjugate(y, y);
    fp2_mul(x, x, &factors[0]);
    fp2_mul(y, y, &factors[1]);
}
#endif

#endif
