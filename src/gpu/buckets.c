#include "gpu/buckets.h"

enum { SCAN_TILE = PH_GROUP_THREADS * PH_SCAN_SPAN };

static uint64_t tile_count(ph_table_shape shape)
{
    return ph_divide_up(ph_bucket_count(shape), SCAN_TILE);
}

static uint64_t sum_count(ph_table_shape shape)
{
    return (uint64_t)shape.count * (shape.log_size + 1);
}

ph_bucket_tables ph_bucket_tables_create(ph_device_arena *arena, const ph_group *group,
                                         ph_table_shape shape)
{
    ph_bucket_tables tables = {.shape = shape, .point_bytes = group->point_bytes};
    tables.buckets = ph_device_arena_take(arena, ph_bucket_bytes(shape, group), 1);
    tables.cursors = ph_device_arena_take(arena, ph_bucket_count(shape), sizeof(uint32_t));
    tables.tile_starts = ph_device_arena_take(arena, tile_count(shape), sizeof(uint32_t));
    tables.sums = ph_device_arena_take(arena, sum_count(shape), group->point_bytes);
    return tables;
}

static uint64_t leftovers_in_all_levels(uint64_t count)
{
    uint64_t total = count;
    for (; count > 1; total += count)
        count = ph_divide_up(count, PH_LEFTOVER_SPAN);
    return total;
}

ph_device_adder ph_device_adder_create(ph_device_arena *arena, const ph_group *group,
                                       uint64_t most_entries)
{
    const uint64_t leftovers = leftovers_in_all_levels(ph_divide_up(most_entries, PH_ENTRY_SPAN));
    ph_device_adder adder = {.pipeline = arena->pipeline};
    adder.entries = ph_buffer_pair_create(arena, most_entries, 2 * sizeof(uint32_t));
    adder.entry_counts = ph_buffer_pair_create(arena, 1, sizeof(uint32_t));
    adder.leftover_buckets = ph_device_arena_take(arena, leftovers, sizeof(uint32_t));
    adder.leftovers = ph_device_arena_take(arena, leftovers, 2 * group->point_bytes);
    return adder;
}

void ph_bucket_tables_clear(ph_pipeline *pipeline, const ph_bucket_tables *tables)
{
    const ph_launch clearing = ph_launch_to_clear(tables->buckets);
    ph_pipeline_launch(pipeline, &clearing);
}

static void count_or_place(ph_pipeline *pipeline, const ph_sorted_step *step,
                           const ph_sort_request *request, bool is_placing)
{
    const ph_bucket_tables *t = step->tables;
    ph_pipeline_launch_sorting(
        pipeline, &(ph_launch){request->kernel,
                               request->threads,
                               {t->cursors, step->entries, t->tile_starts, request->input},
                               {is_placing, t->shape.count, t->shape.log_size, request->numbers[0],
                                request->numbers[1]}});
}

ph_sorted_step ph_device_adder_sort(ph_device_adder *adder, const ph_bucket_tables *tables,
                                    const ph_sort_request *request)
{
    ph_pipeline *pipeline = adder->pipeline;
    const ph_sorted_step step = {tables, ph_buffer_pair_next(&adder->entries),
                                 ph_buffer_pair_next(&adder->entry_counts),
                                 request->point_count * tables->shape.count};
    const uint64_t tiles = tile_count(tables->shape);
    const ph_launch clearing = ph_launch_to_clear(tables->cursors);
    ph_pipeline_launch_sorting(pipeline, &clearing);
    count_or_place(pipeline, &step, request, false);
    ph_pipeline_launch_sorting(pipeline,
                               &(ph_launch){PH_SCAN_TILES,
                                            tiles * PH_GROUP_THREADS,
                                            {tables->cursors, tables->tile_starts},
                                            {ph_bucket_count(tables->shape), PH_SCAN_SPAN}});
    ph_pipeline_launch_sorting(pipeline,
                               &(ph_launch){PH_SCAN_TILES,
                                            PH_GROUP_THREADS,
                                            {tables->tile_starts, step.entry_count},
                                            {tiles, ph_divide_up(tiles, PH_GROUP_THREADS)}});
    count_or_place(pipeline, &step, request, true);
    return step;
}

/* Only the device knows how many entries there are, so this launches threads for the most that
 * there could be. */
void ph_device_adder_add(const ph_device_adder *adder, const ph_sorted_step *step,
                         ph_device_buffer points)
{
    const ph_device_buffer buckets = step->tables->buckets;
    uint64_t threads = ph_divide_up(step->most_entries, PH_ENTRY_SPAN);
    ph_pipeline_launch(adder->pipeline,
                       &(ph_launch){PH_ACCUMULATE,
                                    threads,
                                    {buckets, adder->leftover_buckets, adder->leftovers,
                                     step->entries, step->entry_count, points},
                                    {threads}});
    for (uint64_t start = 0; threads > 1;) {
        const uint64_t leftovers = threads;
        threads = ph_divide_up(leftovers, PH_LEFTOVER_SPAN);
        ph_pipeline_launch(adder->pipeline,
                           &(ph_launch){PH_COLLECT,
                                        threads,
                                        {buckets, adder->leftover_buckets, adder->leftovers},
                                        {start, leftovers}});
        start += leftovers;
    }
}

void ph_bucket_tables_sum(ph_pipeline *pipeline, const ph_bucket_tables *tables,
                          ph_transfer_callback *receive, const void *data)
{
    const ph_table_shape shape = tables->shape;
    for (unsigned log_half = shape.log_size; log_half-- > 0;) {
        const uint64_t additions = (uint64_t)shape.count * (shape.log_size - log_half) << log_half;
        ph_pipeline_launch(pipeline, &(ph_launch){PH_FOLD_BUCKETS,
                                                  additions,
                                                  {tables->buckets},
                                                  {shape.count, shape.log_size, log_half}});
    }
    ph_pipeline_launch(pipeline, &(ph_launch){PH_READ_SUMS,
                                              sum_count(shape),
                                              {tables->sums, tables->buckets},
                                              {shape.count, shape.log_size}});
    const ph_download sums = ph_pipeline_download(
        pipeline, &(ph_device_transfer){tables->sums, sum_count(shape), tables->point_bytes,
                                        receive, data, 0});
    ph_pipeline_receive(pipeline, &sums);
}
