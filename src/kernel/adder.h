/* Adds points into buckets, in any order, while keeping the kernel's batches full.
 *
 * A bucket can take part in a batch only once. A further point for a busy bucket waits in a spill
 * slot, and the one after that is added to a copy of it in the same batch. When the batch has run,
 * the slots come back as ordinary points. So points that all hit one bucket are summed as a tree,
 * at nearly the usual cost.
 *
 * Points that come as digits first wait in a second batch. The kernel prefetches their buckets
 * while it runs the batch before, which hides the cache misses of a large table. */
#ifndef PH_KERNEL_ADDER_H
#define PH_KERNEL_ADDER_H

#include "base/memory.h"
#include "curve/curve.h"
#include "kernel/affine_kernel.h"

#include <assert.h>

/* A bucket's state. PH_BUCKET_SPILLED + i is busy, with spill slot i free to add to. The point of
 * an empty bucket is undefined. */
enum { PH_BUCKET_EMPTY, PH_BUCKET_FULL, PH_BUCKET_BUSY, PH_BUCKET_SPILLED };

typedef struct {
    const void *point; /* The caller's, until the slot needs a copy of its own. */
    uint32_t bucket;
    bool negate;
} ph_spill;

typedef struct {
    ph_spill slots[PH_BATCH_CAPACITY];
    uint8_t *copies;
} ph_spills;

/* One thread's working state. */
typedef struct {
    const ph_affine_kernel *kernel;
    ph_buckets buckets;
    ph_batch *batch;
    ph_batch *waiting;   /* Its entries have not yet looked at their buckets' states. */
    ph_spills spills[2]; /* One fills while the batch still reads the other. */
    unsigned filling;
    size_t spill_count;
    void *scratch;
} ph_adder;

size_t ph_adder_bytes(const ph_affine_kernel *kernel);

/* Starts an adder in `memory`, which is aligned to a cache line. */
ph_adder *ph_adder_start(void *memory, const ph_affine_kernel *kernel, ph_buckets buckets);

/* Completes every addition. The adder can then be used again. */
void ph_adder_finish(ph_adder *adder);

/* The slow paths of ph_adder_add. */
void ph_adder_place(ph_adder *adder, uint32_t bucket, const void *point, bool negate);
void ph_adder_flush(ph_adder *adder);

static inline void *ph_adder_bucket(const ph_adder *adder, size_t bucket)
{
    return adder->buckets.points + bucket * adder->kernel->point_bytes;
}

/* How many more points can be placed before a flush. */
static inline size_t ph_adder_room(const ph_adder *adder)
{
    assert(adder->batch->count + adder->spill_count <= PH_BATCH_CAPACITY &&
           adder->waiting->count == 0);
    return PH_BATCH_CAPACITY - adder->batch->count - adder->spill_count;
}

static inline void ph_adder_queue(ph_adder *adder, uint32_t bucket, void *sum, const void *point,
                                  bool negate)
{
    assert(ph_adder_room(adder) > 0);
    assert(sum != point);
    const size_t slot = adder->batch->count++;
    adder->batch->sum[slot] = sum;
    adder->batch->addend[slot] = point;
    adder->batch->negate[slot] = negate;
    adder->batch->state[slot] = &adder->buckets.states[bucket];
    adder->buckets.states[bucket] = PH_BUCKET_BUSY;
}

/* Adds a point, or its negative. It is not infinity, and stays unchanged until ph_adder_finish. */
static inline void ph_adder_add(ph_adder *adder, uint32_t bucket, const void *point, bool negate)
{
    if (adder->buckets.states[bucket] == PH_BUCKET_FULL)
        ph_adder_queue(adder, bucket, ph_adder_bucket(adder, bucket), point, negate);
    else
        ph_adder_place(adder, bucket, point, negate);
    if (ph_adder_room(adder) == 0)
        ph_adder_flush(adder);
}

/* As ph_adder_add for `count` consecutive points, but quicker. A point's bucket is `first_bucket`
 * plus its digit's magnitude minus one, its sign is the digit's, and a digit of zero skips it. The
 * adder must be finished before ph_adder_add is called again. */
void ph_adder_add_digits(ph_adder *adder, size_t first_bucket, const uint8_t *points,
                         const int32_t *digits, size_t count);

/* After ph_adder_finish: doubles `count` buckets, which hold points of the curve. */
void ph_adder_double(ph_adder *adder, size_t first, size_t count);

/* A part of one round of summing the `size` buckets from `table`. Rounds have a `half` from size /
 * 2 down to 1, and the adder is finished after each. A round adds the upper half of the run at 0 to
 * its lower half. The upper half stays behind as a run of its own, which later rounds fold in the
 * same way. This call folds `count` buckets of each run, from its bucket `first`. In the end bucket
 * 0 holds the sum of all, and bucket 2^j the sum of those whose index has bit j. */
void ph_adder_fold(ph_adder *adder, size_t table, size_t size, size_t half, size_t first,
                   size_t count);

/* For 2^(width - 1) buckets that have been folded: gives the sum of (k + 1) times what bucket k
 * held before. */
void ph_adder_weigh(const ph_adder *adder, ph_point *sum, const ph_group *group, size_t table,
                    unsigned width);

/* After ph_adder_finish: gives `count` buckets as packed points. */
void ph_adder_read(const ph_adder *adder, void *packed, size_t first, size_t count);

#endif
