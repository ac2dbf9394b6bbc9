/* Batched affine addition: the inner loop of every MSM and of setup.
 *
 * Between `enter` and `leave`, points are in the kernel's own form, which may be larger than the
 * packed one. Infinity is all zero in both. */
#ifndef PH_KERNEL_AFFINE_KERNEL_H
#define PH_KERNEL_AFFINE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PH_BATCH_CAPACITY = 1024,          /* One inversion is shared by this many additions. */
    PH_BATCH_PADDING = 64,             /* For the kernel to complete a vector and to look ahead. */
    PH_ONE_G1_ADDITION_SCRATCH = 4096, /* No kernel needs more bytes for one addition in G1. */
};

/* Room for one point in any kernel's form. */
typedef struct {
    uint64_t word[32];
} ph_kernel_point;

/* Points in the kernel's form, each with one of the states that adder.h defines. */
typedef struct {
    uint8_t *points;
    uint16_t *states;
} ph_buckets;

/* sum[i] += addend[i], or -= where negate[i] is 1. No operand is infinity, and a sum appears
 * nowhere else in the batch, except as its own addend. */
typedef struct {
    void *sum[PH_BATCH_CAPACITY + PH_BATCH_PADDING];
    const void *addend[PH_BATCH_CAPACITY + PH_BATCH_PADDING];
    uint8_t negate[PH_BATCH_CAPACITY + PH_BATCH_PADDING];
    uint16_t *state[PH_BATCH_CAPACITY]; /* Each bucket's state, which `add` only prefetches. */
    size_t count;
} ph_batch;

typedef struct {
    size_t point_bytes; /* In the kernel's form. */
    size_t packed_bytes;
    size_t scratch_bytes;
    /* In these three, the two arrays start at the same address or do not overlap. The second takes
     * coordinates that are not in Montgomery form. */
    void (*enter)(void *points, const void *packed, size_t count);
    void (*enter_plain)(void *points, const void *packed, size_t count);
    void (*leave)(void *packed, const void *points, size_t count);
    /* The point is in the kernel's form, and is not infinity. */
    void (*copy)(void *target, const void *source, bool negate);
    /* The group's `rotate`, on arrays in the kernel's form that do not overlap. */
    void (*rotate)(void *rotated, const void *points, size_t count);
    /* Appends an entry for each of `count` consecutive points whose digit is not zero. Its bucket
     * is the digit's magnitude minus one, and its sign is the digit's. The batch has room for all,
     * and may then name a sum twice. */
    void (*append)(ph_batch *batch, ph_buckets buckets, const void *points, const int32_t *digits,
                   size_t count);
    /* Runs a batch of at least one addition, and returns whether any sum became infinity. It
     * prefetches the sums and states of `next`, which may be null. */
    bool (*add)(ph_batch *batch, const ph_batch *next, void *scratch);
} ph_affine_kernel;

#endif
