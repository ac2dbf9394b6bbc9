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

/* Where to prefetch from during the additions from `first`: the same places in the next batch. If
 * it has no full vector there, this gives the batch's own sums, which are in the cache already. */
PH_INLINE void *const *upcoming_sums(const ph_batch *batch, const ph_batch *next, size_t first)
{
    return &(next && first + FV_LANES <= next->count ? next : batch)->sum[first];
}

PH_INLINE void prefetch_states(const ph_batch *next, size_t first)
{
    if (!next || first + FV_LANES > next->count)
        return;
    PH_UNROLL
    for (size_t i = first; i < first + FV_LANES; i++)
        __builtin_prefetch(next->state[i], 0, 2);
}

#endif
