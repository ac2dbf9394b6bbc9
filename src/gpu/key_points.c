#include "gpu/key_points.h"

#include "gpu/upload.h"

static bool should_cache(const ph_caching *caching, const ph_points *set)
{
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        if (caching->workload->sets[i] == set)
            return true;
    }
    return false;
}

ph_device_buffer ph_load_key_points(ph_pipeline *pipeline, ph_buffer_pair *staging,
                                    const ph_caching *caching, const ph_points *set, uint64_t first,
                                    uint64_t count)
{
    ph_device *device = pipeline->device;
    const uint64_t index = first / device->limits.chunk;
    const size_t size = count * set->backend->curve->group[set->group]->point_bytes;
    ph_device_buffer cached = ph_device_find_chunk(device, set, index);
    if (cached.size > 0 || pipeline->status != PH_OK)
        return cached;
    if (should_cache(caching, set))
        ph_pipeline_check(pipeline,
                          ph_device_cache_chunk(device, &cached, set, index, size,
                                                caching->reserved_bytes, &pipeline->job->error));
    const ph_device_buffer points = cached.size > 0 ? cached : ph_buffer_pair_next(staging);
    ph_upload_points(pipeline, points, set, first, count);
    if (cached.size > 0 && pipeline->status != PH_OK) {
        device->info.driver->drain(device->connection);
        ph_device_evict_chunk(device, set, index);
    }
    return points;
}
