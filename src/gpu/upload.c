#include "gpu/upload.h"

enum { ITEMS_PER_TASK = 4096 };

/* Exactly one of the sources is set. */
typedef struct {
    const ph_scalar_source *scalars;
    const ph_mont_source *mont;
    const ph_point_source *points;
    size_t item_bytes;
    uint64_t first;
    size_t count;
    uint8_t *out;
} reading;

static ph_status read_some(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const reading *r = context;
    const uint64_t start = index * ITEMS_PER_TASK;
    const size_t count = ph_min(ITEMS_PER_TASK, r->count - start);
    void *out = r->out + start * r->item_bytes;
    if (r->points)
        return r->points->read(r->points->data, out, r->first + start, count, error);
    if (r->mont)
        r->mont->read(r->mont->data, out, r->first + start, count);
    else
        ph_scalars_read(r->scalars, out, r->first + start, count);
    return PH_OK;
}

static ph_status read_in_parallel(const void *data, void *items, uint64_t first, size_t count,
                                  ph_job *job)
{
    reading r = *(const reading *)data;
    r.first += first;
    r.count = count;
    r.out = items;
    return ph_job_run(job, ph_divide_up(count, ITEMS_PER_TASK), read_some, &r);
}

void ph_upload_mont(ph_pipeline *pipeline, ph_device_buffer memory, ph_mont_source values)
{
    const reading r = {.mont = &values, .item_bytes = sizeof(ph_mont_scalar)};
    ph_pipeline_upload(
        pipeline, &(ph_device_transfer){memory, values.count, r.item_bytes, read_in_parallel, &r},
        PH_NO_FENCE);
}

void ph_upload_scalars(ph_pipeline *pipeline, ph_device_buffer memory, ph_scalar_source scalars,
                       ph_fence after)
{
    const reading r = {.scalars = &scalars, .item_bytes = sizeof(ph_scalar)};
    ph_pipeline_upload(
        pipeline, &(ph_device_transfer){memory, scalars.count, r.item_bytes, read_in_parallel, &r},
        after);
}

void ph_upload_points(ph_pipeline *pipeline, ph_device_buffer memory, const ph_points *set,
                      uint64_t first, uint64_t count, ph_fence after)
{
    const reading r = {.points = &set->source,
                       .item_bytes = set->backend->curve->group[set->group]->point_bytes,
                       .first = first};
    ph_pipeline_upload(
        pipeline, &(ph_device_transfer){memory, count, r.item_bytes, read_in_parallel, &r}, after);
}

typedef struct {
    const ph_row_source *source;
    size_t side;
} one_side;

static ph_status fill_side(const void *data, void *items, uint64_t first, size_t count, ph_job *job)
{
    const one_side *wanted = data;
    ph_rows rows = {.first = first, .count = count};
    rows.side[wanted->side] = memset(items, 0, count * sizeof(ph_mont_scalar));
    return wanted->source->fill(wanted->source->data, &rows, job);
}

void ph_upload_rows(ph_pipeline *pipeline, ph_device_buffer memory, const ph_row_source *rows,
                    size_t side, uint64_t count)
{
    ph_pipeline_upload(pipeline,
                       &(ph_device_transfer){memory, count, sizeof(ph_mont_scalar), fill_side,
                                             &(one_side){rows, side}},
                       PH_NO_FENCE);
}
