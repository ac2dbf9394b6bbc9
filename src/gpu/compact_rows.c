#include "gpu/compact_rows.h"

#include "gpu/upload.h"

_Static_assert(sizeof(ph_row_group) == PH_ROW_GROUP_WORDS * sizeof(uint32_t) &&
                   sizeof(ph_wide_row) == PH_WIDE_ROW_WORDS * sizeof(uint32_t) &&
                   PH_GROUP_ROWS == 64,
               "kernels/rows.cl reads these as words");

enum { LEAST_STAGING_BYTES = 4096 };

/* A staging buffer has a byte for each of these rows, and their groups take less than that. */
static uint64_t rows_per_step(const ph_device_limits *limits, uint64_t size)
{
    return ph_max(ph_min(limits->chunk, size), LEAST_STAGING_BYTES);
}

uint64_t ph_compact_rows_bytes(const ph_device_limits *limits, uint64_t size)
{
    ph_device_arena arena = {0};
    ph_buffer_pair_create(&arena, rows_per_step(limits, size), 1);
    return arena.bytes;
}

void ph_expand_compact_rows(ph_pipeline *pipeline, const ph_device_buffer vectors[3],
                            const ph_row_source *rows)
{
    const ph_compact_rows *compact = &rows->compact;
    const ph_device_buffer *v = vectors;
    const uint64_t step =
        rows_per_step(&pipeline->device->limits, v->size / sizeof(ph_mont_scalar));
    const uint64_t wide_step = step / sizeof(ph_wide_row);
    ph_buffer_pair staging = ph_buffer_pair_create(&(ph_device_arena){pipeline, 0}, step, 1);
    for (size_t side = 0; side < 3; side++) {
        const ph_launch clearing = ph_launch_to_clear(v[side]);
        ph_pipeline_launch(pipeline, &clearing);
        ph_upload_rows(pipeline, v[side], rows, side, compact->count,
                       compact->end - compact->count);
    }
    for (uint64_t first = 0; first < compact->count && pipeline->status == PH_OK; first += step) {
        const uint64_t count = ph_min(step, compact->count - first);
        const ph_device_buffer groups = ph_buffer_pair_next(&staging);
        ph_upload_bytes(pipeline, groups, compact->groups + first / PH_GROUP_ROWS,
                        ph_divide_up(count, PH_GROUP_ROWS) * sizeof(ph_row_group));
        ph_pipeline_launch(
            pipeline,
            &(ph_launch){PH_EXPAND_ROWS, count, {v[0], v[1], v[2], groups}, {first, count}});
    }
    for (size_t first = 0; first < compact->wide_count && pipeline->status == PH_OK;
         first += wide_step) {
        const uint64_t count = ph_min(wide_step, compact->wide_count - first);
        const ph_device_buffer wide = ph_buffer_pair_next(&staging);
        ph_upload_bytes(pipeline, wide, compact->wide + first, count * sizeof(ph_wide_row));
        ph_pipeline_launch(
            pipeline, &(ph_launch){PH_PLACE_WIDE_ROWS, count, {v[0], v[1], v[2], wide}, {count}});
    }
}
