/* If three vectors fit the budget, the quotient runs whole on the device and H stays there.
 * Otherwise the vectors stay on the host, and only their transforms pass through. */
#include "gpu/visit.h"

#include "gpu/convert.h"
#include "gpu/msm.h"
#include "gpu/ntt.h"
#include "kernel/quotient.h"

enum { A, B, C, SIDES };

static ph_visit *visit_of(const ph_backend *backend)
{
    return (ph_visit *)backend;
}

static ph_status claim(ph_visit *visit, ph_job *job)
{
    return visit->device ? PH_OK : visit->claim(visit, job);
}

/* Bounds the workload's MSMs by one over all its points in each group. */
static uint64_t msm_room(const ph_visit *visit, const ph_device_limits *limits)
{
    uint64_t counts[PH_GROUP_COUNT] = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        const ph_points *set = visit->workload->sets[i];
        if (!set)
            continue;
        counts[set->group] += set->source.count;
        const ph_group *group = visit->backend.curve->group[set->group];
        most = ph_max(most, ph_device_msm_bytes(limits, group, set->source.count));
        most = ph_max(most, ph_device_msm_bytes(limits, group, counts[set->group]));
    }
    return most;
}

static uint64_t room_with_vectors(const ph_visit *visit, const ph_device_limits *limits)
{
    const uint64_t rows = visit->workload->rows;
    const uint64_t vector = rows * sizeof(ph_mont_scalar);
    return ph_max(SIDES * vector + ph_device_ntt_table_bytes(ph_bit_length(rows / 2)),
                  vector + msm_room(visit, limits));
}

static bool vectors_fit(const ph_visit *visit)
{
    const ph_device_limits *limits = &visit->limits;
    return room_with_vectors(visit, limits) <= limits->budget &&
           visit->workload->rows * sizeof(ph_mont_scalar) <= limits->largest_buffer;
}

static void read_filled(const void *data, ph_mont_scalar *out, uint64_t first, size_t count)
{
    memcpy(out, (const ph_mont_scalar *)data + first, count * sizeof *out);
}

/* Sides a and b are in `filled`, or else come straight from the source. */
static void upload_side(ph_flow *flow, ph_device_buffer memory, const ph_row_source *rows,
                        const ph_mont_scalar *filled, size_t side, uint64_t size)
{
    if (filled)
        ph_upload_mont(flow, memory, (ph_mont_source){read_filled, filled + side * size, size});
    else
        ph_upload_rows(flow, memory, rows, side, size);
}

/* With c given, each side is transformed while the next arrives. */
static ph_status quotient_on_device(ph_visit *visit, const ph_row_source *rows,
                                    const ph_mont_scalar *filled, const ph_qap *qap, ph_job *job)
{
    const uint64_t size = ph_qap_size(qap);
    ph_flow flow;
    ph_flow_begin(&flow, visit->device, visit->backend.curve->id, PH_G1, job);
    ph_device_buffer v[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        v[side] = ph_flow_allocate(&flow, size * sizeof(ph_mont_scalar));
    ph_device_ntt ntt = ph_device_ntt_create(&flow, visit->backend.curve->fr, qap);
    if (!rows->has_c) {
        upload_side(&flow, v[A], rows, filled, A, size);
        upload_side(&flow, v[B], rows, filled, B, size);
        ph_flow_launch(&flow, &(ph_launch){PH_MULTIPLY, size, {v[C], v[A], v[B]}, {size}});
    }
    for (size_t side = 0; side < SIDES; side++) {
        if (rows->has_c)
            upload_side(&flow, v[side], rows, filled, side, size);
        ph_device_ntt_shift(&ntt, (ph_ntt_operand){.on_device = v[side]});
    }
    ph_flow_launch(&flow, &(ph_launch){PH_COMBINE_ROWS, size, {v[A], v[B], v[C]}, {size}});
    visit->h = v[qap->h_basis == PH_H_COEFFICIENTS ? B : A];
    if (qap->h_basis == PH_H_COEFFICIENTS) {
        ph_device_ntt_invert(&ntt, (ph_ntt_operand){.on_device = v[A]});
        ph_flow_launch(&flow, &(ph_launch){PH_READ_COEFFICIENTS,
                                           size,
                                           {v[B], v[A], ntt.tables},
                                           {ntt.log_size, ntt.log_low}});
    }
    ph_flow_keep(&flow, visit->h);
    return ph_flow_end(&flow);
}

static ph_status fill_and_send(ph_visit *visit, ph_buffer *filled, const ph_row_source *rows,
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
    PH_TRY(claim(visit, job));
    return quotient_on_device(visit, rows, filled->data, qap, job);
}

typedef struct {
    ph_visit *visit;
    const ph_qap *qap;
} streaming;

static ph_status stream(const streaming *s, void (*transform)(ph_device_ntt *, ph_ntt_operand),
                        ph_mont_scalar *values, ph_job *job)
{
    const ph_curve *curve = s->visit->backend.curve;
    PH_TRY(claim(s->visit, job));
    ph_flow flow;
    ph_flow_begin(&flow, s->visit->device, curve->id, PH_G1, job);
    ph_device_ntt ntt = ph_device_ntt_create(&flow, curve->fr, s->qap);
    transform(&ntt, (ph_ntt_operand){.on_host = values});
    return ph_flow_end(&flow);
}

static ph_status stream_shift(void *data, ph_mont_scalar *values, ph_job *job)
{
    return stream(data, ph_device_ntt_shift, values, job);
}

static ph_status stream_inverse(void *data, ph_mont_scalar *values, ph_job *job)
{
    return stream(data, ph_device_ntt_invert, values, job);
}

/* The job may hold an earlier failure's message, so the wiping has one of its own. */
static void vector_free(const ph_backend *backend, ph_vector *vector)
{
    ph_visit *visit = visit_of(backend);
    ph_buffer_free(&vector->host);
    const bool is_on_device = vector->on_device && visit->h.size > 0;
    vector->on_device = NULL;
    if (!is_on_device)
        return;
    ph_job wiping = {.pool = visit->job->pool, .watcher = visit->job->watcher};
    wiping.watcher.progress = NULL;
    ph_flow flow;
    ph_flow_begin(&flow, visit->device, backend->curve->id, PH_G1, &wiping);
    ph_flow_adopt(&flow, visit->h);
    visit->h = (ph_device_buffer){0};
    if (ph_flow_end(&flow) != PH_OK)
        visit->wiping_error = wiping.error;
}

static ph_status quotient(const ph_backend *backend, ph_vector *h, const ph_row_source *rows,
                          const ph_qap *qap, ph_job *job)
{
    ph_visit *visit = visit_of(backend);
    *h = (ph_vector){0};
    if (!vectors_fit(visit)) {
        const ph_transforms transforms = {stream_shift, stream_inverse, &(streaming){visit, qap}};
        return ph_quotient(visit->cpu, &h->host, rows, qap, &transforms, job);
    }
    h->on_device = &visit->h;
    ph_buffer filled = {0};
    const ph_status status = fill_and_send(visit, &filled, rows, qap, job);
    ph_buffer_free(&filled);
    if (status != PH_OK)
        vector_free(backend, h);
    return status;
}

static ph_status msm(const ph_backend *backend, ph_point *sum, const ph_msm_part *parts,
                     size_t part_count, ph_job *job)
{
    ph_visit *visit = visit_of(backend);
    PH_TRY(claim(visit, job));
    const ph_device_limits *limits = &visit->device->limits;
    const uint64_t room =
        vectors_fit(visit) ? room_with_vectors(visit, limits) : msm_room(visit, limits);
    return ph_device_msm(visit->device, sum, parts, part_count, visit->workload, room, job);
}

ph_status ph_visit_run(ph_visit *visit)
{
    static const ph_backend_ops ops = {
        .quotient = quotient, .vector_free = vector_free, .msm = msm};
    visit->backend = (ph_backend){&ops, visit->cpu->backend.curve};
    PH_TRY(visit->workload->run(&visit->backend, visit->workload->context, visit->job));
    if (!*visit->wiping_error.message)
        return PH_OK;
    visit->job->error = visit->wiping_error;
    return PH_DEVICE_ERROR;
}
