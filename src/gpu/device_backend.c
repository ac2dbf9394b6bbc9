/* If the vectors a, b and c fit the device's budget, the whole quotient runs there, and H stays
 * there for its MSM. Otherwise the vectors stay on the host, and each NTT streams them through the
 * device. */
#include "gpu/device_backend.h"

#include "gpu/compact_rows.h"
#include "gpu/msm.h"
#include "gpu/msm_shared.h"
#include "gpu/ntt.h"
#include "gpu/upload.h"
#include "kernel/quotient.h"

enum { A, B, C, SIDES };

static ph_device_backend *self_of(const ph_backend *backend)
{
    return (ph_device_backend *)backend;
}

static ph_status acquire(ph_device_backend *self, ph_job *job)
{
    return self->device ? PH_OK : self->acquire(self, job);
}

/* The most working memory that any of the workload's MSMs needs. One MSM may cover several sets of
 * a group, so their running totals count too. */
static uint64_t msm_bytes(const ph_device_backend *self, const ph_device_limits *limits)
{
    uint64_t counts[PH_GROUP_COUNT] = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        const ph_points *set = self->workload->sets[i];
        if (!set)
            continue;
        counts[set->group] += set->source.count;
        const ph_group *group = self->backend.curve->group[set->group];
        most = ph_max(most, ph_device_msm_bytes(limits, group, set->source.count));
        most = ph_max(most, ph_device_msm_bytes(limits, group, counts[set->group]));
    }
    return most;
}

static uint64_t bytes_with_vectors(const ph_device_backend *self, const ph_device_limits *limits)
{
    const uint64_t rows = self->workload->rows;
    const uint64_t vector = rows * sizeof(ph_mont_scalar);
    return ph_max(SIDES * vector + ph_device_ntt_table_bytes(ph_bit_length(rows / 2)) +
                      ph_compact_rows_bytes(limits, rows),
                  vector + msm_bytes(self, limits));
}

static bool vectors_fit(const ph_device_backend *self)
{
    const ph_device_limits *limits = &self->limits;
    return bytes_with_vectors(self, limits) <= limits->budget &&
           self->workload->rows * sizeof(ph_mont_scalar) <= limits->largest_buffer;
}

static void read_filled(const void *data, ph_mont_scalar *out, uint64_t first, size_t count)
{
    memcpy(out, (const ph_mont_scalar *)data + first, count * sizeof *out);
}

/* `filled` holds all sides, one after another. If it is null, the side is read from `rows`. */
static void upload_side(ph_pipeline *pipeline, ph_device_buffer memory, const ph_row_source *rows,
                        const ph_mont_scalar *filled, size_t side, uint64_t size)
{
    if (filled)
        ph_upload_mont(pipeline, memory, (ph_mont_source){read_filled, filled + side * size, size});
    else
        ph_upload_rows(pipeline, memory, rows, side, 0, size);
}

/* Given a and b on the coset, and c on the domain, this returns the vector that has H. For H's
 * coefficients, c is subtracted after the inverse transform, so it need not go to the coset. */
static ph_device_buffer find_h(ph_device_ntt *ntt, const ph_device_buffer v[SIDES],
                               const ph_qap *qap)
{
    ph_pipeline *pipeline = ntt->pipeline;
    const uint64_t size = ph_qap_size(qap);
    if (qap->h_basis != PH_H_COEFFICIENTS) {
        ph_device_ntt_shift(ntt, (ph_ntt_operand){.on_device = v[C]});
        ph_pipeline_launch(pipeline,
                           &(ph_launch){PH_COMBINE_ROWS, size, {v[A], v[B], v[C]}, {size}});
        return v[A];
    }
    ph_pipeline_launch(pipeline, &(ph_launch){PH_MULTIPLY, size, {v[A], v[A], v[B]}, {size}});
    ph_device_ntt_invert(ntt, (ph_ntt_operand){.on_device = v[A]});
    ph_device_ntt_invert(ntt, (ph_ntt_operand){.on_device = v[C]});
    ph_pipeline_launch(pipeline, &(ph_launch){PH_READ_COEFFICIENTS,
                                              size,
                                              {v[B], v[A], v[C], ntt->tables},
                                              {ntt->log_size, ntt->log_low}});
    return v[B];
}

/* Compact rows give all three sides at once. Otherwise, if the source has c, each side is
 * transformed while the next is uploaded. If it has not, c is the product of a and b, so both are
 * uploaded first. */
static ph_status quotient_on_device(ph_device_backend *self, const ph_row_source *rows,
                                    const ph_mont_scalar *filled, const ph_qap *qap, ph_job *job)
{
    const uint64_t size = ph_qap_size(qap);
    ph_pipeline pipeline;
    ph_pipeline_begin(&pipeline, self->device, self->backend.curve->id, PH_G1, job);
    ph_device_buffer v[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        v[side] = ph_pipeline_allocate(&pipeline, size * sizeof(ph_mont_scalar));
    ph_device_ntt ntt = ph_device_ntt_create(&pipeline, self->backend.curve->fr, qap);
    const bool is_compact = rows->compact.count > 0;
    if (is_compact) {
        ph_expand_compact_rows(&pipeline, v, rows);
    } else if (!rows->has_c) {
        upload_side(&pipeline, v[A], rows, filled, A, size);
        upload_side(&pipeline, v[B], rows, filled, B, size);
        ph_pipeline_launch(&pipeline, &(ph_launch){PH_MULTIPLY, size, {v[C], v[A], v[B]}, {size}});
    }
    for (size_t side = 0; side < SIDES; side++) {
        if (rows->has_c && !is_compact)
            upload_side(&pipeline, v[side], rows, filled, side, size);
        if (side != C)
            ph_device_ntt_shift(&ntt, (ph_ntt_operand){.on_device = v[side]});
    }
    self->h = find_h(&ntt, v, qap);
    ph_pipeline_detach(&pipeline, self->h);
    return ph_pipeline_end(&pipeline);
}

/* A source that cannot seek is read into host memory first, before a device is acquired. */
static ph_status fill_and_run(ph_device_backend *self, ph_buffer *filled, const ph_row_source *rows,
                              const ph_qap *qap, ph_job *job)
{
    const uint64_t size = ph_qap_size(qap);
    ph_job_phase(job, "rows");
    if (!rows->can_seek) {
        PH_TRY(ph_buffer_create(filled, (rows->has_c ? 3 : 2) * size, sizeof(ph_mont_scalar),
                                &job->error));
        ph_mont_scalar *a = filled->data;
        PH_TRY(rows->fill(rows->data,
                          &(ph_rows){{a, a + size, rows->has_c ? a + 2 * size : NULL}, 0, size},
                          job));
    }
    ph_job_phase(job, "quotient");
    PH_TRY(acquire(self, job));
    return quotient_on_device(self, rows, filled->data, qap, job);
}

typedef struct {
    ph_device_backend *self;
    const ph_qap *qap;
} streaming;

static ph_status stream(const streaming *s, void (*transform)(ph_device_ntt *, ph_ntt_operand),
                        ph_mont_scalar *values, ph_job *job)
{
    const ph_curve *curve = s->self->backend.curve;
    PH_TRY(acquire(s->self, job));
    ph_pipeline pipeline;
    ph_pipeline_begin(&pipeline, s->self->device, curve->id, PH_G1, job);
    ph_device_ntt ntt = ph_device_ntt_create(&pipeline, curve->fr, s->qap);
    transform(&ntt, (ph_ntt_operand){.on_host = values});
    return ph_pipeline_end(&pipeline);
}

static ph_status stream_shift(void *data, ph_mont_scalar *values, ph_job *job)
{
    return stream(data, ph_device_ntt_shift, values, job);
}

static ph_status stream_inverse(void *data, ph_mont_scalar *values, ph_job *job)
{
    return stream(data, ph_device_ntt_invert, values, job);
}

/* Wiping uses a job of its own, so that it cannot be cancelled, and cannot overwrite the message of
 * an earlier failure. */
static void vector_free(const ph_backend *backend, ph_vector *vector)
{
    ph_device_backend *self = self_of(backend);
    ph_buffer_free(&vector->host);
    const bool is_on_device = vector->on_device && self->h.size > 0;
    vector->on_device = NULL;
    if (!is_on_device)
        return;
    ph_job wiping = {.pool = self->job->pool, .watcher = self->job->watcher};
    wiping.watcher.progress = NULL;
    ph_pipeline pipeline;
    ph_pipeline_begin(&pipeline, self->device, backend->curve->id, PH_G1, &wiping);
    ph_pipeline_attach(&pipeline, self->h);
    self->h = (ph_device_buffer){0};
    if (ph_pipeline_end(&pipeline) != PH_OK)
        self->wiping_error = wiping.error;
}

static ph_status quotient(const ph_backend *backend, ph_vector *h, const ph_row_source *rows,
                          const ph_qap *qap, ph_job *job)
{
    ph_device_backend *self = self_of(backend);
    *h = (ph_vector){0};
    if (!vectors_fit(self)) {
        const ph_transforms transforms = {stream_shift, stream_inverse, &(streaming){self, qap}};
        return ph_quotient(self->cpu, &h->host, rows, qap, &transforms, job);
    }
    h->on_device = &self->h;
    ph_buffer filled = {0};
    const ph_status status = fill_and_run(self, &filled, rows, qap, job);
    ph_buffer_free(&filled);
    if (status != PH_OK)
        vector_free(backend, h);
    return status;
}

static ph_caching caching_of(const ph_device_backend *self)
{
    const ph_device_limits *limits = &self->device->limits;
    return (ph_caching){self->workload, vectors_fit(self) ? bytes_with_vectors(self, limits)
                                                          : msm_bytes(self, limits)};
}

static ph_status msm(const ph_backend *backend, ph_point *sum, const ph_msm_part *parts,
                     size_t part_count, ph_job *job)
{
    ph_device_backend *self = self_of(backend);
    PH_TRY(acquire(self, job));
    const ph_caching caching = caching_of(self);
    return ph_device_msm(self->device, sum, parts, part_count, &caching, job);
}

static ph_status msm_shared(const ph_backend *backend, ph_point *sums, const ph_shared_input *input,
                            ph_job *job)
{
    ph_device_backend *self = self_of(backend);
    PH_TRY(acquire(self, job));
    const ph_caching caching = caching_of(self);
    return ph_device_msm_shared(self->device, sums, input, &caching, job);
}

ph_status ph_device_backend_run(ph_device_backend *self)
{
    static const ph_backend_ops ops = {
        .quotient = quotient, .vector_free = vector_free, .msm = msm, .msm_shared = msm_shared};
    self->backend = (ph_backend){&ops, self->cpu->backend.curve, self->cpu->backend.isa};
    PH_TRY(self->workload->run(&self->backend, self->workload->context, self->job));
    if (!*self->wiping_error.message)
        return PH_OK;
    self->job->error = self->wiping_error;
    return PH_DEVICE_ERROR;
}
