/* Tables of buckets on a device, and adding points to them. Each step sorts its entries by bucket,
 * and then adds their points. Sorting has a queue of its own, so it overlaps the previous step's
 * additions. Nothing here needs freeing, because the buffers belong to the pipeline. */
#ifndef PH_GPU_BUCKETS_H
#define PH_GPU_BUCKETS_H

#include "gpu/pipeline.h"

enum { PH_MOST_TABLES = 64 };

typedef struct {
    unsigned count;
    unsigned log_size; /* Of each table. */
} ph_table_shape;

typedef struct {
    ph_table_shape shape;
    size_t point_bytes;
    ph_device_buffer buckets;
    ph_device_buffer cursors;
    ph_device_buffer tile_starts;
    ph_device_buffer sums;
} ph_bucket_tables;

/* The memory for a step's entries. One adder can serve several ph_bucket_tables. */
typedef struct {
    ph_pipeline *pipeline;
    ph_buffer_pair entries;
    ph_buffer_pair entry_counts;
    ph_device_buffer leftover_buckets;
    ph_device_buffer leftovers;
} ph_device_adder;

/* A step that has been sorted. Add it before sorting the next but one. */
typedef struct {
    const ph_bucket_tables *tables;
    ph_device_buffer entries;
    ph_device_buffer entry_count;
    uint64_t most_entries;
} ph_sorted_step;

/* A sorting kernel, and what it reads. It makes at most one entry for each point and table. */
typedef struct {
    ph_kernel_id kernel;
    uint64_t threads;
    uint64_t point_count;
    ph_device_buffer input;
    uint64_t numbers[2]; /* The kernel's last arguments. */
} ph_sort_request;

static inline uint64_t ph_bucket_count(ph_table_shape shape)
{
    return (uint64_t)shape.count << shape.log_size;
}

/* A bucket has four coordinates, where a point has two. */
static inline uint64_t ph_bucket_bytes(ph_table_shape shape, const ph_group *group)
{
    return ph_bucket_count(shape) * 2 * group->point_bytes;
}

ph_bucket_tables ph_bucket_tables_create(ph_device_arena *arena, const ph_group *group,
                                         ph_table_shape shape);
ph_device_adder ph_device_adder_create(ph_device_arena *arena, const ph_group *group,
                                       uint64_t most_entries);

/* Call this before the first step, and before using tables again that have been summed. */
void ph_bucket_tables_clear(ph_pipeline *pipeline, const ph_bucket_tables *tables);

ph_sorted_step ph_device_adder_sort(ph_device_adder *adder, const ph_bucket_tables *tables,
                                    const ph_sort_request *request);
void ph_device_adder_add(const ph_device_adder *adder, const ph_sorted_step *step,
                         ph_device_buffer points);

/* Waits for the sums, and passes them all to `receive` as packed points. Each table gives
 * 1 + log_size: the sum of all its buckets, and then for each bit the sum of the buckets whose
 * index has that bit. */
void ph_bucket_tables_sum(ph_pipeline *pipeline, const ph_bucket_tables *tables,
                          ph_transfer_callback *receive, const void *data);

#endif
