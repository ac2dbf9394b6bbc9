/* Multiplies many points by one number, with a point in each vector lane.
 *
 * Points are given by address. They are packed and on the curve, and none is infinity. */
#ifndef PH_KERNEL_JACOBIAN_KERNEL_H
#define PH_KERNEL_JACOBIAN_KERNEL_H

#include <stddef.h>
#include <stdint.h>

enum { PH_MOST_SCALED = 256 }; /* One inversion is shared by this many points. */

/* The scalar k0 + k1 * eigenvalue. Each of a half's 128 bits stands for plus or minus its power of
 * two, so both halves are odd, and no group of their bits is a digit of zero. */
typedef struct {
    uint64_t half[2][2];
} ph_odd_halves;

typedef struct {
    size_t scratch_bytes;
    /* Multiplies from 1 to PH_MOST_SCALED points of the subgroup in place, in time that does not
     * depend on the scalar. For a few hundred scalars near zero, the formulas meet a case that they
     * do not cover, and then every point becomes infinity. The scratch memory and the stack are
     * left holding secrets. */
    void (*scale)(void *const *points, size_t count, const ph_odd_halves *scalar, void *scratch);
    /* The index of the first point outside the subgroup, or `count`. */
    size_t (*find_outside_subgroup)(const void *const *points, size_t count, void *scratch);
} ph_jacobian_kernel;

#endif
