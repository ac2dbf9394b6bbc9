/* How the affine kernel reads a batch, a vector of additions at a time. */
#ifndef PH_KERNEL_AFFINE_LANES_H
#define PH_KERNEL_AFFINE_LANES_H

#include "base/memory.h"
#include "kernel/affine_kernel.h"
#include "kernel/coord_lanes.h"

enum { LOOK_AHEAD = 24 }; /* In additions. */
_Static_assert(LOOK_AHEAD + FV_LANES <= PH_BATCH_PADDING, "prefetching reads the padding");

/* Spare lanes repeat the last addition, and so store the same sum again. */
static inline void pad(ph_batch *batch)
{
    const size_t last = batch->count - 1;
    for (size_t i = batch->count; i < batch->count + FV_LANES + LOOK_AHEAD; i++) {
        batch->sum[i] = batch->sum[last];
        batch->addend[i] = batch->addend[last];
        batch->negate[i] = batch->negate[last];
    }
}

PH_INLINE void prefetch_points(const ph_batch *batch, size_t first)
{
    PH_UNROLL
    for (size_t i = first; i < first + FV_LANES; i++) {
        PH_UNROLL
        for (size_t offset = 0; offset < sizeof(lane_point); offset += PH_CACHE_LINE) {
            __builtin_prefetch((const uint8_t *)batch->sum[i] + offset);
            __builtin_prefetch((const uint8_t *)batch->addend[i] + offset);
        }
    }
}

#endif
