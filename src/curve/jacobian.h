/* Points as (X : Y : Z), with x = X/Z^2 and y = Y/Z^3, for public values. Infinity has Z = 0.
 *
 * Doubling takes seven products. Adding branches on its special cases, so it holds for every pair
 * of points, in variable time. */
#ifndef PH_CURVE_JACOBIAN_H
#define PH_CURVE_JACOBIAN_H

#include "curve/affine.h"

typedef struct {
    coord x;
    coord y;
    coord z;
} jacobian;

static inline jacobian jacobian_infinity(void)
{
    return (jacobian){.y = COORD_ONE};
}

static inline bool jacobian_is_infinity(const jacobian *p)
{
    return coord_is_zero(&p->z);
}

static inline jacobian jacobian_from_affine_var(const affine *a)
{
    return affine_is_infinity(a) ? jacobian_infinity() : (jacobian){a->x, a->y, COORD_ONE};
}

/* The inverse of zero is zero, so infinity needs no special case. */
static inline affine jacobian_to_affine_var(const jacobian *p)
{
    coord inverse;
    coord power;
    affine result;
    coord_invert_var(&inverse, &p->z);
    coord_sqr(&power, &inverse);
    coord_mul(&result.x, &p->x, &power);
    coord_mul(&power, &power, &inverse);
    coord_mul(&result.y, &p->y, &power);
    return result;
}

PH_OUT_OF_LINE void jacobian_double(jacobian *p)
{
    coord slope;   /* 3X^2 */
    coord moved_x; /* 4XY^2 */
    coord moved_y; /* 8Y^4 */
    coord twice_y;
    coord_add(&twice_y, &p->y, &p->y);
    coord_sqr(&slope, &p->x);
    coord_sqr(&moved_y, &p->y);
    coord_mul(&p->z, &p->z, &twice_y);
    coord_triple(&slope, &slope);
    coord_add(&moved_y, &moved_y, &moved_y);
    coord_mul(&moved_x, &p->x, &moved_y);
    coord_sqr(&moved_y, &moved_y);
    coord_sqr(&p->x, &slope);
    coord_add(&moved_x, &moved_x, &moved_x);
    coord_add(&moved_y, &moved_y, &moved_y);

    coord_sub(&p->x, &p->x, &moved_x);
    coord_sub(&p->x, &p->x, &moved_x);
    coord_sub(&p->y, &moved_x, &p->x);
    coord_mul(&p->y, &p->y, &slope);
    coord_sub(&p->y, &p->y, &moved_y);
}

/* Sets x and y to those that p has once its Z is multiplied by `factor`. */
static inline void jacobian_rescale(coord *x, coord *y, const jacobian *p, const coord *factor)
{
    coord power;
    coord_sqr(&power, factor);
    coord_mul(x, &p->x, &power);
    coord_mul(&power, &power, factor);
    coord_mul(y, &p->y, &power);
}

/* Adds q to p, or subtracts it if `sign` is negative. They must not be the same object. A q whose
 * Z is one saves five of the sixteen products. */
PH_OUT_OF_LINE void jacobian_add_var(jacobian *p, const jacobian *q, int sign)
{
    if (jacobian_is_infinity(q))
        return;
    if (jacobian_is_infinity(p)) {
        *p = *q;
        if (sign < 0)
            coord_neg(&p->y, &p->y);
        return;
    }
    coord run;
    coord rise;
    jacobian_rescale(&run, &rise, q, &p->z);
    if (sign < 0)
        coord_neg(&rise, &rise);
    if (!coord_equal(&q->z, &COORD_ONE)) {
        jacobian_rescale(&p->x, &p->y, p, &q->z);
        coord_mul(&p->z, &p->z, &q->z);
    }
    coord_sub(&run, &run, &p->x);
    coord_sub(&rise, &rise, &p->y);
    if (coord_is_zero(&run) && coord_is_zero(&rise)) {
        jacobian_double(p);
        return;
    }

    /* For opposite points the run is zero, and so is the new Z. */
    coord cube;
    coord moved_x;
    coord moved_y;
    coord_sqr(&cube, &run);
    coord_mul(&p->z, &p->z, &run);
    coord_mul(&moved_x, &p->x, &cube);
    coord_mul(&cube, &cube, &run);
    coord_sqr(&p->x, &rise);
    coord_mul(&moved_y, &p->y, &cube);
    coord_sub(&p->x, &p->x, &cube);
    coord_sub(&p->x, &p->x, &moved_x);
    coord_sub(&p->x, &p->x, &moved_x);
    coord_sub(&p->y, &moved_x, &p->x);
    coord_mul(&p->y, &p->y, &rise);
    coord_sub(&p->y, &p->y, &moved_y);
}

/* Sets `multiples` to P, 3P, 5P and so on, up to `largest` times P. */
static inline void jacobian_odd_multiples_var(jacobian *multiples, const jacobian *p, int largest)
{
    multiples[0] = *p;
    if (largest < 3)
        return;
    jacobian twice = *p;
    jacobian_double(&twice);
    for (int i = 1; i <= largest / 2; i++) {
        multiples[i] = multiples[i - 1];
        jacobian_add_var(&multiples[i], &twice, 1);
    }
}

/* Adds `digit` times the point whose odd multiples are given. The digit is odd or zero. */
static inline void jacobian_add_digit_var(jacobian *p, const jacobian *multiples, int digit)
{
    if (digit != 0)
        jacobian_add_var(p, &multiples[(digit < 0 ? -digit : digit) / 2], digit);
}

#endif
