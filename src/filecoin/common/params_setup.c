#include "filecoin/common/params_setup.h"

#include "base/limit.h"
#include "circuit/pieces.h"
#include "filecoin/common/params_layout.h"
#include "filecoin/common/points.h"

typedef struct {
    const ph_backend *backend;
    ph_output *params;
    ph_output *vk;
    const ph_curve *curve;
    const ph_circuit *circuit;
    ph_circuit_pieces pieces;
    ph_circuit_density density;
    ph_key_part part;
} writer;

static ph_status put(writer *w, const void *bytes, size_t size, ph_error *error)
{
    if (w->part == PH_PART_INPUTS)
        PH_TRY(ph_output_write(w->vk, bytes, size, error));
    return ph_output_write(w->params, bytes, size, error);
}

static ph_status write_constants(void *data, const ph_key_constants *constants, ph_job *job)
{
    writer *w = data;
    for (size_t i = 0; i < PH_LENGTH(PH_PARAMS_CONSTANTS); i++) {
        const ph_group *group = w->curve->group[PH_PARAMS_CONSTANTS[i].group];
        ph_point point;
        memcpy(&point, (const uint8_t *)constants + PH_PARAMS_CONSTANTS[i].offset, sizeof point);
        ph_points_encode(&point, 1, group);
        PH_TRY(put(w, &point, group->point_bytes, &job->error));
    }
    return PH_OK;
}

static ph_status start_part(void *data, ph_key_part part, ph_job *job)
{
    writer *w = data;
    w->part = part;
    const uint32_t count =
        __builtin_bswap32((uint32_t)ph_params_count(part, w->circuit, &w->density));
    return put(w, &count, sizeof count, &job->error);
}

static bool is_kept(const writer *w, uint64_t index)
{
    if (w->part == PH_PART_INPUTS || w->part == PH_PART_C || w->part == PH_PART_H)
        return true;
    return ph_words_bit(w->density.of[w->part == PH_PART_A ? PH_A : PH_B].mask, index);
}

static size_t encode_points(const void *data, void *points, uint64_t first, size_t count)
{
    const writer *w = data;
    const size_t point_bytes = ph_params_point_bytes(w->part);
    uint8_t *bytes = points;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_kept(w, first + i))
            memmove(bytes + kept++ * point_bytes, bytes + i * point_bytes, point_bytes);
    }
    ph_points_encode(points, kept, w->curve->group[ph_key_part_group(w->part)]);
    return kept;
}

static ph_status write_points(void *data, const void *points, size_t count, ph_error *error)
{
    writer *w = data;
    return put(w, points, count * ph_params_point_bytes(w->part), error);
}

/* The density takes two masks and their ranks, at a bit a wire each. */
static uint64_t setup_bytes(const void *data, const ph_job *job)
{
    const writer *w = data;
    const ph_constraint_source constraints = ph_circuit_constraints(w->circuit);
    return ph_circuit_visit_bytes(w->circuit, job) +
           4 * ph_buffer_footprint(constraints.wire_count / 8) +
           ph_groth16_setup_bytes(w->backend, &constraints, job);
}

static ph_status write_key(writer *w, ph_job *job)
{
    /* This comes first, so that the limit counts what it holds. */
    PH_TRY(ph_circuit_pieces_create(&w->pieces, w->circuit, job));
    PH_TRY(ph_fit_memory(job, setup_bytes, w));
    ph_job_phase(job, "density");
    PH_TRY(ph_circuit_mark_wires(&w->density, w->circuit, job));
    uint64_t size = PH_CONSTANT_BYTES;
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++)
        size += sizeof(uint32_t) +
                ph_params_count(part, w->circuit, &w->density) * ph_params_point_bytes(part);
    PH_TRY(ph_output_reserve(w->params, size, &job->error));
    const ph_qap qap = ph_qap_bellperson(w->curve, ph_params_log_domain(w->circuit));
    const ph_key_sink sink = {
        write_constants, start_part, {write_points, w, encode_points}, PH_PARAMS_ORDER};
    ph_constraint_source constraints = ph_circuit_constraints(w->circuit);
    constraints.pieces = ph_circuit_as_pieces(&w->pieces, job);
    return ph_groth16_setup(&sink, w->backend, &qap, &constraints, job);
}

ph_status ph_params_setup(ph_output *params, ph_output *vk, const ph_circuit *circuit,
                          const ph_backend *backend, ph_job *job)
{
    writer w = {.backend = backend,
                .params = params,
                .vk = vk,
                .curve = backend->curve,
                .circuit = circuit,
                .part = PH_PART_INPUTS};
    const ph_status status = write_key(&w, job);
    ph_circuit_pieces_free(&w.pieces);
    ph_circuit_density_free(&w.density);
    return status;
}
