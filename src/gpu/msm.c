/* All chunks add into the same buckets. One chunk is uploaded and sorted while the kernels add the
 * one before it. */
#include "gpu/msm.h"

#include "gpu/upload.h"
#include "gpu/windows.h"

typedef struct {
    ph_bucket_tables windows;
    ph_device_adder adder;
    ph_buffer_pair scalars;
    ph_buffer_pair points;
} msm;

static msm lay_out(ph_device_arena *arena, const ph_device_limits *limits, const ph_group *group,
                   uint64_t count)
{
    const uint64_t chunk = ph_min(count, limits->chunk);
    msm m;
    m.windows = ph_bucket_tables_create(arena, group, ph_choose_windows(limits, group, count));
    m.adder = ph_device_adder_create(arena, group, chunk * m.windows.shape.count);
    m.scalars = ph_buffer_pair_create(arena, chunk, sizeof(ph_scalar));
    m.points = ph_buffer_pair_create(arena, chunk, group->point_bytes);
    return m;
}

uint64_t ph_device_msm_bytes(const ph_device_limits *limits, const ph_group *group, uint64_t count)
{
    ph_device_arena arena = {0};
    lay_out(&arena, limits, group, count);
    return arena.bytes;
}

static ph_sorted_step sort_chunk(msm *m, const ph_msm_part *part, uint64_t first, uint64_t count)
{
    if (part->vector && part->vector->on_device)
        return ph_sort_digits(&m->adder, &m->windows,
                              *(const ph_device_buffer *)part->vector->on_device, first, count);
    const ph_device_buffer scalars = ph_buffer_pair_next(&m->scalars);
    ph_upload_scalars(m->adder.pipeline, scalars,
                      ph_scalars_slice(ph_part_scalars(part), first, count));
    return ph_sort_digits(&m->adder, &m->windows, scalars, 0, count);
}

static void add_part(msm *m, const ph_msm_part *part, const ph_caching *caching)
{
    ph_pipeline *pipeline = m->adder.pipeline;
    const uint64_t chunk = pipeline->device->limits.chunk;
    const uint64_t total = part->points->source.count;
    for (uint64_t first = 0; first < total && pipeline->status == PH_OK; first += chunk) {
        const uint64_t count = ph_min(chunk, total - first);
        const ph_sorted_step step = sort_chunk(m, part, first, count);
        ph_device_adder_add(
            &m->adder, &step,
            ph_load_key_points(pipeline, &m->points, caching, part->points, first, count));
        if (pipeline->status == PH_OK)
            ph_pipeline_check(pipeline, ph_job_advance(pipeline->job, count));
    }
}

ph_status ph_device_msm(ph_device *device, ph_point *sum, const ph_msm_part *parts,
                        size_t part_count, const ph_caching *caching, ph_job *job)
{
    const ph_points *first_set = parts[0].points;
    const ph_curve *curve = first_set->backend->curve;
    const ph_group *group = curve->group[first_set->group];
    uint64_t total = 0;
    for (size_t i = 0; i < part_count; i++)
        total += parts[i].points->source.count;
    ph_pipeline pipeline;
    ph_pipeline_begin(&pipeline, device, curve->id, first_set->group, job);
    ph_job_expect(job, total);
    msm m = lay_out(&(ph_device_arena){&pipeline, 0}, &device->limits, group, total);
    ph_bucket_tables_clear(&pipeline, &m.windows);
    for (size_t i = 0; i < part_count; i++)
        add_part(&m, &parts[i], caching);
    *sum = (ph_point){{0}};
    ph_add_up_windows(&pipeline, sum, &m.windows, group);
    return ph_pipeline_end(&pipeline);
}
