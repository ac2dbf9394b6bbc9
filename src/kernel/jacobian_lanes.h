/* FV_LANES points of the template's group, as (X : Y : Z) with x = X/Z^2 and 2y = Y/Z^3. Keeping
 * y doubled removes most of the small factors from the formulas.
 *
 * Nothing here branches on a value. Adding equal or opposite points gives Z = 0, and Z then stays
 * zero through every later step. Coordinates are tight.
 *
 * No formula uses the curve's constant b. So points that share a Z can be treated as affine, on an
 * isomorphic curve, if the result's Z is multiplied by the shared one afterwards. */
#ifndef PH_KERNEL_JACOBIAN_LANES_H
#define PH_KERNEL_JACOBIAN_LANES_H

#include "base/integer.h"
#include "kernel/coord_lanes.h"

enum { MOST_ODD_MULTIPLES = 8 };

/* Its y is doubled too, and may be a negated vector. */
typedef struct {
    cv x;
    cv y;
} affine_lanes;

typedef struct {
    affine_lanes xy;
    cv z;
} jacobian_lanes;

/* P, 3P, 5P and so on, with one Z. */
typedef struct {
    affine_lanes entries[MOST_ODD_MULTIPLES];
    cv z;
    cv z_ratios[MOST_ODD_MULTIPLES]; /* Working space. */
} odd_multiples;

/* Loads `count` >= 1 packed points. Any further lanes repeat the last. */
static inline void lanes_load(affine_lanes *r, const void *const *points, size_t count)
{
    for (size_t i = 0; i < AFFINE_PARTS; i++) {
        const fp *sources[FV_LANES];
        for (size_t lane = 0; lane < FV_LANES; lane++)
            sources[lane] = (const fp *)points[ph_min(lane, count - 1)] + i;
        fv *part = &(i < CV_PARTS ? &r->x : &r->y)->part[i % CV_PARTS];
        fv_gather(part, sources);
        fv_enter(part, part);
    }
    cv_add(&r->y, &r->y, &r->y);
    cv_reduce(&r->y, &r->y);
}

static inline void lanes_from_affine(jacobian_lanes *r, const affine_lanes *a)
{
    cv_copy(&r->xy.x, &a->x);
    cv_reduce(&r->xy.y, &a->y);
    cv_splat(&r->z, &COORD_ONE);
}

/* Gives the X and Y that a point has once its Z is multiplied by `factor`. */
PH_OUT_OF_LINE void lanes_rescale(affine_lanes *r, const affine_lanes *a, const cv *factor)
{
    cv power;
    cv_sqr(&power, factor);
    cv_mul(&r->x, &a->x, &power);
    cv_mul(&power, &power, factor);
    cv_mul(&r->y, &a->y, &power);
}

/* Doubles a tight vector, for a square or as the factor of a weight of 2. Only G2 needs it tight.
 */
PH_INLINE void twice_as_factor(cv *r, const cv *a)
{
    cv_add(r, a, a);
    if (PH_GROUP == 2)
        cv_reduce(r, r);
}

/* Three products and four squares. None multiplies the result of the one before it, so that the
 * processor can overlap them. */
PH_OUT_OF_LINE void lanes_double(jacobian_lanes *p)
{
    cv *const x = &p->xy.x;
    cv *const y = &p->xy.y;
    cv slope;   /* 3X^2 */
    cv moved_x; /* XY^2 */
    cv square;
    cv sum;
    cv_sqr(&slope, x);
    cv_sqr(&square, y);
    cv_mul(&p->z, y, &p->z);
    cv_add(&sum, &slope, &slope);
    cv_add(&slope, &sum, &slope);
    cv_reduce(&slope, &slope);
    cv_mul(&moved_x, x, &square);
    cv_neg(&sum, &moved_x);
    cv_add(&sum, &sum, &sum);
    cv_sqr_add(x, &slope, &sum);
    cv_sqr(y, &square);
    cv_sub(&sum, &moved_x, x);
    twice_as_factor(&slope, &slope);
    cv_neg(y, y);
    cv_mul_add(y, &sum, &slope, y);
}

/* The differences q - p of X and Y, over p's denominators. */
PH_INLINE void lanes_chord(cv *run, cv *rise, const jacobian_lanes *p, const affine_lanes *q)
{
    cv square;
    cv cube;
    cv_sqr(&square, &p->z);
    cv_mul(&cube, &square, &p->z);
    cv_neg(run, &p->xy.x);
    cv_mul_add(run, &q->x, &square, run);
    cv_neg(rise, &p->xy.y);
    cv_mul_add(rise, &q->y, &cube, rise);
}

/* Eight products and three squares. `run` becomes the factor by which Z has grown, which is not
 * tight. */
PH_OUT_OF_LINE void lanes_add_affine(jacobian_lanes *p, const affine_lanes *q, cv *run)
{
    cv *const x = &p->xy.x;
    cv *const y = &p->xy.y;
    cv rise;
    cv cube;
    cv moved_x;
    cv sum;
    cv half_run;
    lanes_chord(&half_run, &rise, p, q);
    twice_as_factor(run, &half_run);
    cv_sqr(&cube, run);
    cv_mul(&p->z, run, &p->z);
    cv_mul(&moved_x, x, &cube);
    cv_mul(&cube, &half_run, &cube);
    cv_neg(&sum, &moved_x);
    cv_add(&sum, &sum, &sum);
    cv_sub(&sum, &sum, &cube);
    cv_sqr_add(x, &rise, &sum);
    cv_add(y, y, y);
    cv_mul(y, y, &cube);
    cv_sub(&sum, &moved_x, x);
    twice_as_factor(&rise, &rise);
    cv_neg(y, y);
    cv_mul_add(y, &sum, &rise, y);
}

static inline void lanes_add(jacobian_lanes *p, const jacobian_lanes *q)
{
    cv run;
    lanes_rescale(&p->xy, &p->xy, &q->z);
    lanes_add_affine(p, &q->xy, &run);
    cv_mul(&p->z, &p->z, &q->z);
}

/* Finds the first `count` odd multiples, with no inversion. */
static inline void lanes_odd_multiples(odd_multiples *table, const affine_lanes *p, size_t count)
{
    jacobian_lanes twice;
    jacobian_lanes sum;
    lanes_from_affine(&twice, p);
    lanes_double(&twice);
    lanes_rescale(&table->entries[0], p, &twice.z);
    lanes_from_affine(&sum, &table->entries[0]);
    for (size_t i = 1; i < count; i++) {
        lanes_add_affine(&sum, &twice.xy, &table->z_ratios[i]);
        cv_reduce(&table->z_ratios[i], &table->z_ratios[i]);
        table->entries[i] = sum.xy;
    }
    cv_mul(&table->z, &sum.z, &twice.z);
    for (size_t i = count - 1; i > 0; i--) {
        if (i + 1 < count)
            cv_mul(&table->z_ratios[i], &table->z_ratios[i], &table->z_ratios[i + 1]);
        lanes_rescale(&table->entries[i - 1], &table->entries[i - 1], &table->z_ratios[i]);
    }
}

#endif
