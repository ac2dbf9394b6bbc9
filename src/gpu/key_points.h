/* Brings a key's points to the device, a chunk at a time, through the device's cache. */
#ifndef PH_GPU_KEY_POINTS_H
#define PH_GPU_KEY_POINTS_H

#include "gpu/pipeline.h"

/* The workload's points are cached, as long as that leaves `reserved_bytes` to work in. */
typedef struct {
    const ph_workload *workload;
    uint64_t reserved_bytes;
} ph_caching;

/* Returns the buffer with a chunk's points: one in the cache if possible, or else the next of
 * `staging`. `first` is a multiple of the device's chunk, and `count` reaches the end of that chunk
 * or of the set. The pipeline may allocate nothing after this. */
ph_device_buffer ph_load_key_points(ph_pipeline *pipeline, ph_buffer_pair *staging,
                                    const ph_caching *caching, const ph_points *set, uint64_t first,
                                    uint64_t count);

#endif
