/* The tangents and chords of Miller's loop. The template's group is G2.
 *
 * Each step finds a line and moves the running point, from shared products, as Costello, Lange and
 * Naehrig do (2010). A step from infinity, or a chord through equal or opposite points, gives
 * Z = 0, and Z then stays zero. No point of order r gets there. */
#ifndef PH_CURVE_LINES_H
#define PH_CURVE_LINES_H

#include "curve/projective.h"

/* Signed binary digits after the leading one, highest first. */
static const int8_t MILLER_DIGITS[] = CURVE_MILLER_DIGITS_INIT;

/* The line of_y * y - of_x * x + constant = 0 on the twist. */
typedef struct {
    fp2 of_y;
    fp2 of_x;
    fp2 constant;
} line;

/* Finds the tangent at t, and doubles t. With e = 3bZ^2, the double is
 * (2XY(Y^2 - 3e) : (Y^2 + 3e)^2 - 12e^2 : 8Y^3 Z). */
static inline void double_step(line *tangent, projective *t)
{
    fp2 yy;
    fp2 e;
    fp2 term;
    fp2_sqr(&yy, &t->y);
    fp2_sqr(&e, &t->z);
    fp2_add(&term, &t->y, &t->z);
    fp2_sqr(&term, &term);
    fp2_sub(&term, &term, &yy);
    fp2_sub(&tangent->of_y, &term, &e);
    coord_mul_3b(&e, &e);
    fp2_sqr(&term, &t->x);
    coord_triple(&tangent->of_x, &term);
    fp2_sub(&tangent->constant, &yy, &e);

    fp2 twice_e;
    fp2_add(&twice_e, &e, &e);
    fp2_mul(&t->x, &t->x, &t->y);
    fp2_sub(&term, &tangent->constant, &twice_e);
    fp2_add(&term, &term, &term);
    fp2_mul(&t->x, &t->x, &term);

    fp2_add(&term, &yy, &e);
    fp2_add(&term, &term, &twice_e);
    fp2_sqr(&t->y, &term);
    fp2_sqr(&term, &twice_e);
    coord_triple(&term, &term);
    fp2_sub(&t->y, &t->y, &term);

    fp2_add(&yy, &yy, &yy);
    fp2_add(&yy, &yy, &yy);
    fp2_mul(&t->z, &yy, &tangent->of_y);
}

/* Finds the chord through t and sign * q, and adds that point to t. */
static inline void add_step(line *chord, projective *t, affine q, int sign)
{
    if (sign < 0)
        fp2_neg(&q.y, &q.y);
    const fp2 *run = &chord->of_y;
    const fp2 *rise = &chord->of_x;
    fp2 term;
    fp2_mul(&term, &q.x, &t->z);
    fp2_sub(&chord->of_y, &t->x, &term);
    fp2_mul(&term, &q.y, &t->z);
    fp2_sub(&chord->of_x, &t->y, &term);
    fp2_mul(&chord->constant, rise, &q.x);
    fp2_mul(&term, run, &q.y);
    fp2_sub(&chord->constant, &chord->constant, &term);

    fp2 cube;
    fp2 old_x; /* This and the next are over the denominator Z * run^2. */
    fp2 new_x;
    fp2_sqr(&term, run);
    fp2_mul(&cube, &term, run);
    fp2_mul(&old_x, &term, &t->x);
    fp2_sqr(&new_x, rise);
    fp2_mul(&new_x, &new_x, &t->z);
    fp2_add(&new_x, &new_x, &cube);
    fp2_sub(&new_x, &new_x, &old_x);
    fp2_sub(&new_x, &new_x, &old_x);

    fp2_mul(&t->x, &new_x, run);
    fp2_sub(&term, &old_x, &new_x);
    fp2_mul(&term, &term, rise);
    fp2_mul(&t->y, &t->y, &cube);
    fp2_sub(&t->y, &term, &t->y);
    fp2_mul(&t->z, &t->z, &cube);
}

/* Writes the lines in the order that the loop takes them, for a point q of the curve other than
 * infinity. Returns whether q is in G2, which the running point shows at almost no cost. */
static inline bool trace_lines_var(line lines[CURVE_MILLER_LINES], affine q)
{
    projective t = projective_from_affine(&q);
    for (size_t i = 0; i < sizeof MILLER_DIGITS; i++) {
        double_step(lines++, &t);
        if (MILLER_DIGITS[i] != 0)
            add_step(lines++, &t, q, MILLER_DIGITS[i]);
    }
    for (int sign = 1; CURVE_IS_BN && sign >= -1; sign -= 2) {
        apply_psi(&q.x, &q.y);
        add_step(lines++, &t, q, sign);
    }

    /* Unless its Z is zero, t is now (6z + 2)q + psi(q) - psi^2(q) on BN254, and -zq on BLS12-381.
     * That is -psi^3(q), or -psi(q), for exactly the points of G2: see generators/subgroups.py. */
    apply_psi(&q.x, &q.y);
    fp2_neg(&q.y, &q.y);
    fp2_mul(&q.x, &q.x, &t.z);
    fp2_mul(&q.y, &q.y, &t.z);
    return !fp2_is_zero(&t.z) && fp2_equal(&q.x, &t.x) && fp2_equal(&q.y, &t.y);
}

#endif
