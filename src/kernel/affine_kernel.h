/* Batched affine addition: the inner loop of every MSM and of setup.
 *
 * Points are packed, and in the kernel's own form between `enter` and `leave`. Infinity is all zero
 * in both forms. */
#ifndef PH_KERNEL_AFFINE_KERNEL_H
#define PH_KERNEL_AFFINE_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PH_BATCH_CAPACITY = 1024, /* One inversion is shared by this many additions. */
    PH_BATCH_PADDING = 64,    /* For the kernel to complete a vector and to look ahead. */
};

/* sum[i] += addend[i], or -= where negate[i] is 1. No operand is infinity, and a sum appears
 * nowhere else in the batch. */
typedef struct {
    void *sum[PH_BATCH_CAPACITY + PH_BATCH_PADDING];
    const void *addend[PH_BATCH_CAPACITY + PH_BATCH_PADDING];
    uint8_t negate[PH_BATCH_CAPACITY + PH_BATCH_PADDING];
    size_t count;
} ph_batch;

typedef struct {
    size_t point_bytes;
    size_t scratch_bytes;
    /* Both convert in place. */
    void (*enter)(void *points, size_t count);
    void (*leave)(void *points, size_t count);
    /* Accepts either form. */
    void (*copy)(void *target, const void *source, bool negate);
    /* Runs a batch of at least one addition. Returns whether any sum became infinity. */
    bool (*add)(ph_batch *batch, void *scratch);
} ph_affine_kernel;

#endif
