#include "gpu/upload.h"

#include "kernel/cpu.h"

enum { BYTES_PER_TASK = 128 << 10 };

/* At most one of the sources is set. With none, the items are zeros. */
typedef struct {
    const ph_scalar_source *scalars;
    const ph_mont_source *mont;
    const ph_point_source *points;
    const uint8_t *bytes;
    size_t item_bytes;
    uint64_t first;
    size_t count;
    uint8_t *out;
} reading;

static size_t items_per_task(const reading *r)
{
    return BYTES_PER_TASK / r->item_bytes;
}

static ph_status read_some(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const reading *r = context;
    const uint64_t start = index * items_per_task(r);
    const size_t count = ph_min(items_per_task(r), r->count - start);
    void *out = r->out + start * r->item_bytes;
    if (r->points)
        return ph_read_for_kernel(r->points, out, r->first + start, count, error);
    if (r->mont)
        r->mont->read(r->mont->data, out, r->first + start, count);
    else if (r->scalars)
        ph_scalars_read(r->scalars, out, r->first + start, count);
    else if (r->bytes)
        memcpy(out, r->bytes + r->first + start, count);
    else
        memset(out, 0, count * r->item_bytes);
    return PH_OK;
}

static ph_status read_in_parallel(const void *data, void *items, uint64_t first, size_t count,
                                  ph_job *job)
{
    reading r = *(const reading *)data;
    r.first += first;
    r.count = count;
    r.out = items;
    return ph_job_run(job, ph_divide_up(count, items_per_task(&r)), read_some, &r);
}

static void upload(ph_pipeline *pipeline, ph_device_buffer memory, uint64_t count, reading r)
{
    ph_pipeline_upload(pipeline,
                       &(ph_device_transfer){memory, count, r.item_bytes, read_in_parallel, &r, 0});
}

void ph_upload_mont(ph_pipeline *pipeline, ph_device_buffer memory, ph_mont_source values)
{
    upload(pipeline, memory, values.count,
           (reading){.mont = &values, .item_bytes = sizeof(ph_mont_scalar)});
}

void ph_upload_scalars(ph_pipeline *pipeline, ph_device_buffer memory, ph_scalar_source scalars)
{
    upload(pipeline, memory, scalars.count,
           (reading){.scalars = &scalars, .item_bytes = sizeof(ph_scalar)});
}

void ph_upload_points(ph_pipeline *pipeline, ph_device_buffer memory, const ph_points *set,
                      uint64_t first, uint64_t count)
{
    const size_t point_bytes = set->backend->curve->group[set->group]->point_bytes;
    const uint64_t elements = count * (set->group == PH_G1 ? 2 : 4);
    upload(pipeline, memory, count,
           (reading){.points = &set->source, .item_bytes = point_bytes, .first = first});
    if (set->source.read_plain)
        ph_pipeline_launch(pipeline, &(ph_launch){PH_ENTER_POINTS, elements, {memory}, {elements}});
}

void ph_upload_bytes(ph_pipeline *pipeline, ph_device_buffer memory, const void *bytes, size_t size)
{
    upload(pipeline, memory, size, (reading){.bytes = bytes, .item_bytes = 1});
}

typedef struct {
    const ph_row_source *source;
    size_t side;
    uint64_t first;
} one_side;

static ph_status fill_side(const void *data, void *items, uint64_t first, size_t count, ph_job *job)
{
    const one_side *wanted = data;
    ph_rows rows = {.first = wanted->first + first, .count = count};
    rows.side[wanted->side] = items;
    PH_TRY(
        read_in_parallel(&(reading){.item_bytes = sizeof(ph_mont_scalar)}, items, 0, count, job));
    return wanted->source->fill(wanted->source->data, &rows, job);
}

void ph_upload_rows(ph_pipeline *pipeline, ph_device_buffer vector, const ph_row_source *rows,
                    size_t side, uint64_t first, uint64_t count)
{
    ph_pipeline_upload(pipeline,
                       &(ph_device_transfer){vector, count, sizeof(ph_mont_scalar), fill_side,
                                             &(one_side){rows, side, first}, first});
}
