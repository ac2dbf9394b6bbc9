/* BN254 and BLS12-381, one point at a time, for code that is not a template. */
#ifndef PH_CURVE_CURVE_H
#define PH_CURVE_CURVE_H

#include "field/scalar.h"

typedef enum { PH_BN254, PH_BLS12_381, PH_CURVE_COUNT } ph_curve_id;
typedef enum { PH_G1, PH_G2, PH_GROUP_COUNT } ph_group_id;

/* Room for an affine point of any group: x then y, real parts first, in Montgomery form, with no
 * gaps. Infinity is all zero. Arrays of many points are packed at the group's `point_bytes`. */
typedef struct {
    uint64_t word[4 * PH_MOST_WORDS];
} ph_point;

typedef enum {
    PH_POINT_VALID,
    PH_POINT_NOT_REDUCED,
    PH_POINT_OFF_CURVE,
    PH_POINT_OUTSIDE_SUBGROUP,
} ph_point_fault;

enum { PH_MOST_COMBINED = 2, PH_HALF_BITS = 127 };

typedef struct {
    uint64_t magnitude[2]; /* It has at most PH_HALF_BITS. */
    bool is_negative;
} ph_half_scalar;

/* Outputs may alias inputs. */
typedef struct {
    size_t point_bytes;
    const uint64_t *modulus; /* Of the base field. */
    const void *generator;
    uint32_t least_cofactor_prime; /* Zero if the cofactor is one. */
    /* Accept any bytes. The first skips the costly subgroup check. */
    ph_point_fault (*check_curve_var)(const void *point);
    ph_point_fault (*check_var)(const void *point);
    /* Whether check_curve_var would accept the point, in constant time. */
    bool (*is_on_curve)(const ph_point *point);
    /* Convert coordinates that are below the modulus. */
    void (*from_plain)(ph_point *point, const ph_point *plain);
    void (*to_plain)(ph_point *plain, const ph_point *point);
    /* Sets y to either value that goes with x, or returns false if none does. */
    bool (*solve_for_y_var)(ph_point *point);
    /* Takes any point of the curve into the subgroup. */
    void (*multiply_by_cofactor_var)(ph_point *point);
    void (*negate)(ph_point *negated, const ph_point *point);
    /* The sum of scalars[i] * points[i], for up to PH_MOST_COMBINED plain scalars, in time that
     * depends on neither the scalars nor the points. */
    void (*combine)(ph_point *sum, const ph_point *points, const ph_scalar *scalars, size_t count);
    /* The same for any number of packed points, on one thread and without allocating. Beyond a
     * few dozen wide scalars, a back end's MSM is faster. */
    void (*combine_var)(ph_point *sum, const void *points, const ph_scalar *scalars, size_t count);
    /* The sum of 2^shifts[i] * points[i], for shifts that never decrease. */
    void (*shifted_sum_var)(ph_point *sum, const ph_point *points, const unsigned *shifts,
                            size_t count);
    /* For a scalar below 2^254 and a point in the subgroup, scalar * point is halves[0] * point +
     * halves[1] * rotated. The packed points need not be in Montgomery form. */
    void (*split_scalar)(ph_half_scalar halves[2], const ph_scalar *scalar);
    void (*rotate)(void *rotated, const void *point);
    ph_scalar eigenvalue; /* In the subgroup, `rotate` multiplies by this. */
} ph_group;

/* An element of Fp12 as 2 x 3 x 2 elements of the base field, with no gaps. */
typedef struct {
    uint64_t word[12 * PH_MOST_WORDS];
} ph_gt;

/* The lines that Miller's loop follows for one point of G2, whatever it is paired with. BLS12-381
 * needs the most room: 68 lines of three elements of Fp2. */
typedef struct {
    bool is_infinity;
    uint64_t word[68 * 6 * PH_MOST_WORDS];
} ph_lines;

typedef struct {
    const ph_point *in_g1;
    const ph_lines *of_g2;
} ph_pair;

/* The optimal ate pairing, raised to the same fixed power as in snarkjs. Variable time. All points
 * are on their curves, and the results mean nothing outside the subgroups. */
typedef struct {
    /* Returns whether the point is in G2, as check_var would. */
    bool (*find_lines)(ph_lines *lines, const ph_point *in_g2);
    /* The product of the pairs' Miller values. They share one run of squarings. */
    void (*miller_loop)(ph_gt *value, const ph_pair *pairs, size_t count);
    /* The product of the pairings whose Miller values are given, with plain coordinates. */
    void (*finish)(ph_gt *plain, const ph_gt *values, size_t count);
} ph_pairing;

typedef struct {
    ph_curve_id id;
    const char *name;
    size_t base_words;
    unsigned two_adicity; /* Of r - 1. */
    const ph_scalar_field *fr;
    const ph_group *group[PH_GROUP_COUNT];
    const ph_pairing *pairing;
} ph_curve;

/* The same curves, in portable C and with mulx and adx. */
extern const ph_curve ph_curves_portable[PH_CURVE_COUNT];
#ifdef __x86_64__
extern const ph_curve ph_curves_adx[PH_CURVE_COUNT];
#endif

/* Completes "the point ...". */
const char *ph_point_fault_text(ph_point_fault fault);

ph_point ph_generator(const ph_group *group);
void ph_point_add_var(const ph_group *group, ph_point *sum, const ph_point *a, const ph_point *b);

static inline bool ph_point_is_infinity_var(const ph_group *group, const void *point)
{
    return ph_is_zero(point, group->point_bytes);
}

#endif
