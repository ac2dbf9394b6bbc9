/* As on the CPU, a wire's point is added to the bucket of the pattern that the witnesses' bits give
 * it, in one table for each team of witnesses.
 *
 * The points of the wide wires are gathered on the device as their chunks pass. Whenever a chunk's
 * worth has been gathered, and at the end, each witness runs an ordinary MSM on them. */
#include "gpu/msm_shared.h"

#include "gpu/windows.h"
#include "gpu/wire_records.h"

enum {
    MOST_TABLE_BITS = 16,
    POINTS_PER_BUCKET = 8, /* At least, since summing a bucket takes two additions. */
    BUDGET_FRACTION = 16,  /* For the patterns' buckets. */
};

typedef struct {
    ph_pipeline pipeline;
    const ph_shared_input *input;
    const ph_group *group;
    ph_point *sums;
    ph_device_adder adder;
    ph_buffer_pair points;

    ph_bucket_tables patterns;
    ph_buffer_pair records;

    ph_bucket_tables windows;
    ph_buffer_pair wide_indices;
    ph_buffer_pair wide_values;
    ph_device_buffer gathered;
    size_t gathered_room;
    size_t first_gathered; /* Counted among the wide wires. */
    size_t gathered_count;
} pass;

/* The largest tables, and so the fewest teams, that the budget and the number of points allow. */
static ph_table_shape choose_tables(const pass *p, const ph_device_limits *limits)
{
    for (unsigned bits = MOST_TABLE_BITS;; bits--) {
        const ph_table_shape shape = {(unsigned)ph_divide_up(p->input->witness_count, bits), bits};
        if (bits == 1 ||
            (ph_bucket_bytes(shape, p->group) <= limits->budget / BUDGET_FRACTION &&
             ph_power_of_two(bits) * POINTS_PER_BUCKET <= p->input->points->source.count))
            return shape;
    }
}

static void allocate(pass *p)
{
    const ph_device_limits *limits = &p->pipeline.device->limits;
    const ph_bit_values *witness = p->input->witnesses;
    const uint64_t points = ph_min(limits->chunk, p->input->points->source.count);
    const uint64_t wires = ph_min(limits->chunk, witness->count);
    const size_t wide = p->gathered_room = ph_min(limits->chunk, witness->wide_count);
    ph_device_arena arena = {&p->pipeline, 0};
    p->patterns = ph_bucket_tables_create(&arena, p->group, choose_tables(p, limits));
    p->windows =
        ph_bucket_tables_create(&arena, p->group, ph_choose_windows(limits, p->group, wide));
    p->adder = ph_device_adder_create(
        &arena, p->group, ph_max(points * p->patterns.shape.count, wide * p->windows.shape.count));
    p->points = ph_buffer_pair_create(&arena, points, p->group->point_bytes);
    /* A range of wires may start inside a record. */
    p->records = ph_buffer_pair_create(&arena, ph_divide_up(wires, PH_RECORD_WIRES) + 1,
                                       ph_record_bytes(p->input));
    p->wide_indices = ph_buffer_pair_create(&arena, wide, sizeof(uint32_t));
    p->wide_values = ph_buffer_pair_create(&arena, wide, sizeof(ph_scalar));
    p->gathered = ph_device_arena_take(&arena, wide, p->group->point_bytes);
}

static void multiply_gathered(pass *p)
{
    for (size_t k = 0; k < p->input->witness_count && p->gathered_count > 0; k++) {
        const ph_device_buffer values = ph_buffer_pair_next(&p->wide_values);
        ph_upload_wide_values(&p->pipeline, values, p->input, k, p->first_gathered,
                              p->gathered_count);
        ph_bucket_tables_clear(&p->pipeline, &p->windows);
        const ph_sorted_step step =
            ph_sort_digits(&p->adder, &p->windows, values, 0, p->gathered_count);
        ph_device_adder_add(&p->adder, &step, p->gathered);
        ph_add_up_windows(&p->pipeline, &p->sums[k], &p->windows, p->group);
    }
    p->first_gathered += p->gathered_count;
    p->gathered_count = 0;
}

/* The range follows the previous one, or starts at wire zero. */
static void gather_wide(pass *p, const ph_wire_range *range, ph_device_buffer points)
{
    const size_t count =
        ph_wide_before(p->input->witnesses, range->end) - p->first_gathered - p->gathered_count;
    if (p->gathered_count + count > p->gathered_room)
        multiply_gathered(p);
    const ph_device_buffer indices = ph_buffer_pair_next(&p->wide_indices);
    ph_upload_wide_indices(&p->pipeline, indices, range);
    ph_pipeline_launch(&p->pipeline, &(ph_launch){PH_GATHER_POINTS,
                                                  count,
                                                  {p->gathered, points, indices},
                                                  {p->gathered_count, count}});
    p->gathered_count += count;
}

static void add_bits(pass *p, const ph_wire_range *range, ph_device_buffer points)
{
    const uint64_t count = ph_record_count(range);
    const ph_sort_request request = {PH_SORT_PATTERNS,
                                     count * PH_RECORD_WIRES,
                                     ph_points_before(p->input, range->end) -
                                         ph_points_before(p->input, range->first),
                                     ph_buffer_pair_next(&p->records),
                                     {p->input->witness_count, count}};
    ph_upload_records(&p->pipeline, request.input, range);
    const ph_sorted_step step = ph_device_adder_sort(&p->adder, &p->patterns, &request);
    ph_device_adder_add(&p->adder, &step, points);
}

/* The fewest wires, counted from wire zero, that have so many points. */
static uint64_t wires_with_points(const ph_shared_input *input, uint64_t count)
{
    uint64_t low = 0;
    for (uint64_t high = input->witnesses->count; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (ph_points_before(input, middle) < count)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Under a density, a chunk's points may belong to far more wires than the buffers take at once. */
static void add_chunk(pass *p, const ph_caching *caching, uint64_t first, uint64_t count)
{
    const uint64_t most_wires = p->pipeline.device->limits.chunk;
    const uint64_t end = wires_with_points(p->input, first + count);
    const ph_device_buffer points =
        ph_load_key_points(&p->pipeline, &p->points, caching, p->input->points, first, count);
    for (uint64_t wire = wires_with_points(p->input, first);
         wire < end && p->pipeline.status == PH_OK; wire += most_wires) {
        const ph_wire_range range = {p->input, wire, ph_min(wire + most_wires, end), first};
        add_bits(p, &range, points);
        gather_wide(p, &range, points);
    }
    if (p->pipeline.status == PH_OK)
        ph_pipeline_check(&p->pipeline, ph_job_advance(p->pipeline.job, count));
}

/* A witness's sum is that of the buckets whose patterns have its bit. */
static ph_status add_pattern_sums(const void *data, void *items, uint64_t first, size_t count,
                                  ph_job *job)
{
    (void)first, (void)count, (void)job;
    const pass *p = data;
    const ph_table_shape shape = p->patterns.shape;
    const size_t team_size = ph_divide_up(p->input->witness_count, shape.count);
    ph_point sum = {{0}};
    for (size_t k = 0; k < p->input->witness_count; k++) {
        const size_t place = k / team_size * (shape.log_size + 1) + 1 + k % team_size;
        memcpy(&sum, (const uint8_t *)items + place * p->group->point_bytes, p->group->point_bytes);
        ph_point_add_var(p->group, &p->sums[k], &p->sums[k], &sum);
    }
    explicit_bzero(&sum, sizeof sum);
    return PH_OK;
}

static ph_status run_pass(ph_device *device, ph_point *sums, const ph_shared_input *input,
                          const ph_caching *caching, ph_job *job)
{
    const ph_points *set = input->points;
    const ph_curve *curve = set->backend->curve;
    const uint64_t chunk = device->limits.chunk;
    pass p = {.input = input, .group = curve->group[set->group], .sums = sums};
    ph_pipeline_begin(&p.pipeline, device, curve->id, set->group, job);
    allocate(&p);
    ph_bucket_tables_clear(&p.pipeline, &p.patterns);
    for (uint64_t first = 0; first < set->source.count && p.pipeline.status == PH_OK;
         first += chunk)
        add_chunk(&p, caching, first, ph_min(chunk, set->source.count - first));
    multiply_gathered(&p);
    ph_bucket_tables_sum(&p.pipeline, &p.patterns, add_pattern_sums, &p);
    return ph_pipeline_end(&p.pipeline);
}

ph_status ph_device_msm_shared(ph_device *device, ph_point *sums, const ph_shared_input *input,
                               const ph_caching *caching, ph_job *job)
{
    memset(sums, 0, input->witness_count * sizeof *sums);
    ph_job_expect(job,
                  input->points->source.count * ph_divide_up(input->witness_count, PH_MOST_TABLES));
    for (size_t first = 0; first < input->witness_count; first += PH_MOST_TABLES) {
        ph_shared_input some = *input;
        some.witnesses += first;
        some.witness_count = ph_min(PH_MOST_TABLES, input->witness_count - first);
        PH_TRY(run_pass(device, sums + first, &some, caching, job));
    }
    return PH_OK;
}
