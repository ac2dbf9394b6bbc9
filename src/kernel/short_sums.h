/* Many sums of a few multiples each, side by side on one thread, by Straus's method.
 *
 * The endomorphism splits each long scalar in two, and the halves are cut into sparse signed
 * digits. All the sums then go through the digits' positions together, so that their doublings and
 * additions fill the kernel's batches. Time depends on the scalars. */
#ifndef PH_KERNEL_SHORT_SUMS_H
#define PH_KERNEL_SHORT_SUMS_H

#include "kernel/adder.h"

typedef struct {
    ph_scalar scalar; /* Folded, as by ph_fold_scalar, and not zero. */
    uint32_t sum;
    uint32_t point : 31; /* Its index. It is in the subgroup, and is not infinity. */
    uint32_t negate : 1;
} ph_sum_term;

typedef struct {
    const ph_group *group;
    size_t capacity; /* In products. */
    ph_adder *adder; /* Its first buckets are the sums. */
    uint32_t *ids;   /* Each sum's number, from its terms. */
    size_t count;    /* Of sums. */
    struct ph_product *products;
    struct ph_digit_lists *digits;
} ph_short_sums;

/* Takes memory for up to `capacity` products at a time, which is at most 2,048. */
void ph_short_sums_lay_out(ph_short_sums *sums, ph_arena *arena, const ph_group *group,
                           const ph_affine_kernel *kernel, size_t capacity);

/* Replaces the sums with those of as many terms as fit, and returns how many terms that was. The
 * terms of one sum are adjacent. So are those with the same scalar within it: their points are
 * added first, to make one product. The points are in the kernel's form. */
size_t ph_short_sums_find(ph_short_sums *sums, const ph_sum_term *terms, size_t count,
                          const uint8_t *points);

#endif
