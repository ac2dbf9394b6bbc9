/* All chunks add into the same buckets. There are two sets of staging buffers, so that one chunk is
 * uploaded while the kernels sort and add the one before it. */
#include "gpu/msm.h"

#include "gpu/upload.h"
#include "kernel/windows.h"

enum { MOST_WINDOWS = 64, WIDEST_WINDOW = 18, SCAN_TILE = PH_GROUP_THREADS * PH_SCAN_SPAN };
enum { MOST_SUMS = PH_COVERED_BITS + MOST_WINDOWS };

/* Costs are in mixed additions. Adding a point takes one, and summing a bucket takes two full
 * additions, which cost about three. */
enum { BUCKET_COST = 3 };

_Static_assert(PH_COVERED_BITS == PH_LONGEST_FOLDED + 1, "the kernels' windows are ph_window_at's");

enum {
    BUCKETS,
    CURSORS,
    TILE_STARTS,
    ENTRY_COUNT,
    ENTRIES,
    LEFTOVER_BUCKETS,
    LEFTOVERS,
    SUMS,
    SCALAR_STAGING,
    POINT_STAGING = SCALAR_STAGING + 2,
    BUFFER_COUNT = POINT_STAGING + 2
};

typedef struct {
    unsigned window_count;
    unsigned log_buckets; /* Of each window. Narrower windows use only half of them. */
    uint64_t bucket_count;
    size_t sizes[BUFFER_COUNT];
} plan;

typedef struct {
    ph_pipeline pipeline;
    const ph_group *group;
    plan plan;
    ph_device_buffer buffers[BUFFER_COUNT];
    const ph_workload *workload;
    uint64_t reserved_bytes;
    uint64_t chunks_done;
    ph_fence staging_busy_until[2];
    ph_point *sum;
} msm;

static plan with_windows(unsigned window_count)
{
    const unsigned log_buckets = (unsigned)ph_divide_up(PH_COVERED_BITS, window_count) - 1;
    return (plan){window_count, log_buckets, (uint64_t)window_count << log_buckets, {0}};
}

static uint64_t cost_of(const plan *p, uint64_t count)
{
    return p->window_count * count + BUCKET_COST * p->bucket_count;
}

static uint64_t leftovers_in_all_levels(uint64_t count)
{
    uint64_t total = count;
    for (; count > 1; total += count)
        count = ph_divide_up(count, PH_LEFTOVER_SPAN);
    return total;
}

/* Chooses the cheapest windows whose buckets fit in a quarter of the budget. */
static plan make_plan(const ph_device_limits *limits, const ph_group *group, uint64_t count)
{
    const size_t bucket_bytes = 2 * group->point_bytes;
    plan best = with_windows(MOST_WINDOWS);
    for (unsigned windows = MOST_WINDOWS - 1; windows * WIDEST_WINDOW >= PH_COVERED_BITS;
         windows--) {
        const plan p = with_windows(windows);
        if (p.bucket_count * bucket_bytes <= limits->budget / 4 &&
            cost_of(&p, count) < cost_of(&best, count))
            best = p;
    }
    const uint64_t chunk = ph_min(count, limits->chunk);
    const uint64_t entries = chunk * best.window_count;
    const uint64_t leftovers = leftovers_in_all_levels(ph_divide_up(entries, PH_ENTRY_SPAN));
    best.sizes[BUCKETS] = best.bucket_count * bucket_bytes;
    best.sizes[CURSORS] = best.bucket_count * sizeof(uint32_t);
    best.sizes[TILE_STARTS] = ph_divide_up(best.bucket_count, SCAN_TILE) * sizeof(uint32_t);
    best.sizes[ENTRY_COUNT] = sizeof(uint32_t);
    best.sizes[ENTRIES] = entries * 2 * sizeof(uint32_t);
    best.sizes[LEFTOVER_BUCKETS] = leftovers * sizeof(uint32_t);
    best.sizes[LEFTOVERS] = leftovers * bucket_bytes;
    best.sizes[SUMS] = MOST_SUMS * group->point_bytes;
    for (size_t i = 0; i < 2; i++) {
        best.sizes[SCALAR_STAGING + i] = chunk * sizeof(ph_scalar);
        best.sizes[POINT_STAGING + i] = chunk * group->point_bytes;
    }
    return best;
}

uint64_t ph_device_msm_bytes(const ph_device_limits *limits, const ph_group *group, uint64_t count)
{
    const plan p = make_plan(limits, group, count);
    uint64_t bytes = 0;
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        bytes += p.sizes[i] + PH_DEVICE_ALIGNMENT;
    return bytes;
}

static void sort(msm *m, ph_device_buffer scalars, uint64_t first, uint64_t count)
{
    const ph_device_buffer *b = m->buffers;
    const plan *p = &m->plan;
    const uint64_t tiles = ph_divide_up(p->bucket_count, SCAN_TILE);
    ph_launch digits = {PH_SORT_DIGITS,
                        count,
                        {scalars, b[CURSORS], b[TILE_STARTS], b[ENTRIES]},
                        {first, count, p->window_count, p->log_buckets, false}};
    ph_pipeline_clear(&m->pipeline, b[CURSORS]);
    ph_pipeline_launch(&m->pipeline, &digits);
    ph_pipeline_launch(&m->pipeline, &(ph_launch){PH_SCAN_TILES,
                                                  tiles * PH_GROUP_THREADS,
                                                  {b[CURSORS], b[TILE_STARTS]},
                                                  {p->bucket_count, PH_SCAN_SPAN}});
    ph_pipeline_launch(&m->pipeline, &(ph_launch){PH_SCAN_TILES,
                                                  PH_GROUP_THREADS,
                                                  {b[TILE_STARTS], b[ENTRY_COUNT]},
                                                  {tiles, ph_divide_up(tiles, PH_GROUP_THREADS)}});
    digits.numbers[PH_KERNELS[PH_SORT_DIGITS].number_count - 1] = true;
    ph_pipeline_launch(&m->pipeline, &digits);
}

/* Only the device knows how many digits are not zero, so this launches enough threads for every
 * digit. */
static void accumulate(msm *m, ph_device_buffer points, uint64_t count)
{
    const ph_device_buffer *b = m->buffers;
    uint64_t threads = ph_divide_up(count * m->plan.window_count, PH_ENTRY_SPAN);
    ph_pipeline_launch(&m->pipeline, &(ph_launch){PH_ACCUMULATE,
                                                  threads,
                                                  {b[BUCKETS], b[LEFTOVER_BUCKETS], b[LEFTOVERS],
                                                   b[ENTRIES], b[ENTRY_COUNT], points},
                                                  {threads}});
    for (uint64_t start = 0; threads > 1;) {
        const uint64_t leftovers = threads;
        threads = ph_divide_up(leftovers, PH_LEFTOVER_SPAN);
        ph_pipeline_launch(&m->pipeline,
                           &(ph_launch){PH_COLLECT,
                                        threads,
                                        {b[BUCKETS], b[LEFTOVER_BUCKETS], b[LEFTOVERS]},
                                        {start, leftovers}});
        start += leftovers;
    }
}

static bool should_cache(const msm *m, const ph_points *set)
{
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        if (m->workload->sets[i] == set)
            return true;
    }
    return false;
}

/* Returns the buffer with a chunk's points: one in the cache if possible, or else a staging buffer.
 */
static ph_device_buffer points_on_device(msm *m, const ph_points *set, uint64_t first,
                                         uint64_t count, size_t staging)
{
    ph_pipeline *pipeline = &m->pipeline;
    const uint64_t index = first / pipeline->device->limits.chunk;
    ph_device_buffer cached = ph_device_find_chunk(pipeline->device, set, index);
    if (cached.size > 0 || pipeline->status != PH_OK)
        return cached;
    if (should_cache(m, set))
        ph_pipeline_check(pipeline,
                          ph_device_cache_chunk(pipeline->device, &cached, set, index,
                                                count * m->group->point_bytes, m->reserved_bytes,
                                                &pipeline->job->error));
    if (cached.size == 0) {
        ph_upload_points(pipeline, m->buffers[POINT_STAGING + staging], set, first, count,
                         m->staging_busy_until[staging]);
        return m->buffers[POINT_STAGING + staging];
    }
    ph_upload_points(pipeline, cached, set, first, count, PH_NO_FENCE);
    if (pipeline->status != PH_OK) {
        pipeline->device->info.driver->drain(pipeline->device->connection);
        ph_device_evict_chunk(pipeline->device, set, index);
    }
    return cached;
}

static void add_chunk(msm *m, const ph_msm_part *part, uint64_t first, uint64_t count)
{
    const size_t staging = m->chunks_done++ % 2;
    if (part->vector && part->vector->on_device) {
        sort(m, *(const ph_device_buffer *)part->vector->on_device, first, count);
    } else {
        const ph_device_buffer scalars = m->buffers[SCALAR_STAGING + staging];
        ph_upload_scalars(&m->pipeline, scalars,
                          ph_scalars_slice(ph_part_scalars(part), first, count),
                          m->staging_busy_until[staging]);
        sort(m, scalars, 0, count);
    }
    accumulate(m, points_on_device(m, part->points, first, count, staging), count);
    m->staging_busy_until[staging] = ph_pipeline_fence(&m->pipeline, PH_KERNEL);
    if (m->pipeline.status == PH_OK)
        ph_pipeline_check(&m->pipeline, ph_job_advance(m->pipeline.job, count));
}

/* Multiplies each partial sum by its power of two, and adds them up. That takes a few hundred
 * doublings in sequence, which are quicker on the host. */
static ph_status combine_sums(const void *data, void *items, uint64_t first, size_t count,
                              ph_job *job)
{
    (void)first, (void)job;
    const msm *m = data;
    const size_t point_bytes = m->group->point_bytes;
    const unsigned per_window = m->plan.log_buckets + 1;
    ph_point sums[MOST_SUMS] = {0};
    unsigned shifts[MOST_SUMS] = {0};
    for (unsigned i = 0; i < count; i++) {
        const ph_window window =
            ph_window_at(i / per_window, m->plan.window_count, PH_LONGEST_FOLDED);
        memcpy(&sums[i], (const uint8_t *)items + i * point_bytes, point_bytes);
        shifts[i] = window.position + (i % per_window > 0 ? i % per_window - 1 : 0);
    }
    m->group->shifted_sum_var(m->sum, sums, shifts, count);
    explicit_bzero(sums, sizeof sums);
    return PH_OK;
}

static void sum_buckets(msm *m)
{
    const plan *p = &m->plan;
    const ph_device_buffer *b = m->buffers;
    for (unsigned log_half = p->log_buckets; log_half-- > 0;) {
        const uint64_t additions = (uint64_t)p->window_count * (p->log_buckets - log_half)
                                   << log_half;
        ph_pipeline_launch(&m->pipeline, &(ph_launch){PH_FOLD_BUCKETS,
                                                      additions,
                                                      {b[BUCKETS]},
                                                      {p->window_count, p->log_buckets, log_half}});
    }
    const uint64_t count = (uint64_t)p->window_count * (p->log_buckets + 1);
    ph_pipeline_launch(&m->pipeline, &(ph_launch){PH_READ_SUMS,
                                                  count,
                                                  {b[BUCKETS], b[SUMS]},
                                                  {p->window_count, p->log_buckets}});
    const ph_download sums = ph_pipeline_download(
        &m->pipeline,
        &(ph_device_transfer){b[SUMS], count, m->group->point_bytes, combine_sums, m});
    ph_pipeline_receive(&m->pipeline, &sums);
}

ph_status ph_device_msm(ph_device *device, ph_point *sum, const ph_msm_part *parts,
                        size_t part_count, const ph_workload *workload, uint64_t reserved_bytes,
                        ph_job *job)
{
    const ph_points *first_set = parts[0].points;
    const ph_curve *curve = first_set->backend->curve;
    const uint64_t chunk = device->limits.chunk;
    uint64_t total = 0;
    for (size_t i = 0; i < part_count; i++)
        total += parts[i].points->source.count;
    msm m = {.group = curve->group[first_set->group],
             .workload = workload,
             .reserved_bytes = reserved_bytes,
             .sum = sum};
    m.plan = make_plan(&device->limits, m.group, total);
    ph_pipeline_begin(&m.pipeline, device, curve->id, first_set->group, job);
    ph_job_expect(job, total);
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        m.buffers[i] = ph_pipeline_allocate(&m.pipeline, m.plan.sizes[i]);
    ph_pipeline_clear(&m.pipeline, m.buffers[BUCKETS]);
    for (const ph_msm_part *part = parts; part < parts + part_count; part++) {
        const uint64_t count = part->points->source.count;
        for (uint64_t first = 0; first < count && m.pipeline.status == PH_OK; first += chunk)
            add_chunk(&m, part, first, ph_min(chunk, count - first));
    }
    sum_buckets(&m);
    return ph_pipeline_end(&m.pipeline);
}
