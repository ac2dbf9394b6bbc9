/* Points as (X : Y : Z), with the complete formulas of Renes, Costello and Batina (2016).
 *
 * All four curves have odd order, so the formulas hold for every pair of points, infinity
 * (0 : 1 : 0) included, and need no branch. Outputs may alias inputs. */
#ifndef PH_CURVE_PROJECTIVE_H
#define PH_CURVE_PROJECTIVE_H

#include "curve/affine.h"

typedef struct {
    coord x;
    coord y;
    coord z;
} projective;

static inline projective projective_infinity(void)
{
    return (projective){.y = COORD_ONE};
}

static inline void projective_copy_if(projective *target, const projective *source, uint64_t mask)
{
    coord_copy_if(&target->x, &source->x, mask);
    coord_copy_if(&target->y, &source->y, mask);
    coord_copy_if(&target->z, &source->z, mask);
}

static inline projective projective_from_affine(const affine *a)
{
    const projective infinity = projective_infinity();
    projective point = {a->x, a->y, COORD_ONE};
    projective_copy_if(&point, &infinity, ph_mask(affine_is_infinity(a)));
    return point;
}

/* a1 * b2 + a2 * b1 in one product, given a1 * a2 and b1 * b2. */
static inline coord cross_sum(const coord *a1, const coord *b1, const coord *a2, const coord *b2,
                              const coord *aa, const coord *bb)
{
    coord first;
    coord second;
    coord_add(&first, a1, b1);
    coord_add(&second, a2, b2);
    coord_mul(&first, &first, &second);
    coord_sub(&first, &first, aa);
    coord_sub(&first, &first, bb);
    return first;
}

static inline void sum_of_products(coord *r, const coord *a, const coord *b, const coord *c,
                                   const coord *d)
{
    coord second;
    coord_mul(&second, c, d);
    coord_mul(r, a, b);
    coord_add(r, r, &second);
}

PH_OUT_OF_LINE void projective_add(projective *r, const projective *p, const projective *q)
{
    coord xx;
    coord yy;
    coord zz;
    coord_mul(&xx, &p->x, &q->x);
    coord_mul(&yy, &p->y, &q->y);
    coord_mul(&zz, &p->z, &q->z);
    const coord xy = cross_sum(&p->x, &p->y, &q->x, &q->y, &xx, &yy);
    const coord yz = cross_sum(&p->y, &p->z, &q->y, &q->z, &yy, &zz);
    coord xz = cross_sum(&p->x, &p->z, &q->x, &q->z, &xx, &zz);

    coord plus;
    coord minus;
    coord_triple(&xx, &xx);
    coord_mul_3b(&zz, &zz);
    coord_mul_3b(&xz, &xz);
    coord_add(&plus, &yy, &zz);
    coord_sub(&minus, &yy, &zz);

    sum_of_products(&r->y, &plus, &minus, &xx, &xz);
    sum_of_products(&r->z, &yz, &plus, &xx, &xy);
    coord_neg(&xz, &xz);
    sum_of_products(&r->x, &xy, &minus, &yz, &xz);
}

PH_OUT_OF_LINE void projective_double(projective *r, const projective *p)
{
    coord xy;
    coord yz;
    coord yy;
    coord zz;
    coord_mul(&xy, &p->x, &p->y);
    coord_mul(&yz, &p->y, &p->z);
    coord_sqr(&yy, &p->y);
    coord_sqr(&zz, &p->z);
    coord_mul_3b(&zz, &zz);

    coord plus;
    coord minus;
    coord_add(&plus, &yy, &zz);
    coord_triple(&minus, &zz);
    coord_sub(&minus, &yy, &minus);
    coord_add(&xy, &xy, &xy);
    for (int i = 0; i < 3; i++)
        coord_add(&yy, &yy, &yy);

    coord_mul(&r->x, &xy, &minus);
    sum_of_products(&r->y, &plus, &minus, &yy, &zz);
    coord_mul(&r->z, &yy, &yz);
}

#endif
