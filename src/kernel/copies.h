/* Precomputed multiples of a key's points, which make its MSMs quicker.
 *
 * Copy k of a point is that point times 2^(k * width * table_count). With them, every
 * table_count-th window can use the same buckets. There are then few buckets to sum, so windows can
 * be wider, and there are fewer of them. */
#ifndef PH_KERNEL_COPIES_H
#define PH_KERNEL_COPIES_H

#include "kernel/cpu.h"

typedef struct {
    unsigned width; /* Of a window. */
    unsigned table_count;
    unsigned copy_count;
} ph_copies_shape;

/* The number of buckets that each thread needs. */
static inline size_t ph_copies_buckets(ph_copies_shape shape)
{
    return (size_t)shape.table_count << (shape.width - 1);
}

/* One set's. */
struct ph_copies {
    ph_copies_shape shape;
    bool *is_finite; /* For each point. */
    uint8_t *points; /* In the kernel's form: all of copy 0, then all of copy 1, and so on. */
};

typedef struct {
    ph_copies_shape shape;
    ph_points *sets[PH_MOST_POINT_SETS]; /* Those to copy, or null. */
    uint64_t bytes;                      /* Zero if no copies are worth making. */
} ph_copies_plan;

/* Chooses among the sets whose last sampled MSM had dense scalars. Any of `sets` may be null. */
ph_copies_plan ph_copies_choose(ph_points *const sets[PH_MOST_POINT_SETS], unsigned threads,
                                uint64_t most_bytes);

/* Fills `memory`, which has the plan's size, on the job's own thread. It polls every few
 * milliseconds. If it succeeds, it attaches the copies to the sets, even while those are in use. */
ph_status ph_copies_make(const ph_copies_plan *plan, void *memory, ph_job *job);

/* No MSM may be running on the sets. The memory can then be freed. */
void ph_copies_detach(ph_points *const sets[PH_MOST_POINT_SETS]);

#endif
