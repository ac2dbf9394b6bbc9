#include "made_up.h"

#include "filecoin/porep/kind.h"
#include "filecoin/porep/sample.h"
#include "filecoin/post/kind.h"
#include "filecoin/post/sample.h"
#include "filecoin/sharing.h"

enum { CYCLE = 8191 };

static const ph_key_part PARTS[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C, PH_PART_H};

/* Each point is twice the one before it. */
static ph_status make_points(made_up_points *points, const ph_group *group, ph_error *error)
{
    const size_t size = group->point_bytes;
    points->group = group;
    PH_TRY(ph_buffer_create(&points->cycle, CYCLE, 2 * size, error));
    uint8_t *bytes = points->cycle.data;
    ph_point point = ph_generator(group);
    for (size_t i = 0; i < CYCLE; i++) {
        ph_point plain;
        ph_point_add_var(group, &point, &point, &point);
        group->to_plain(&plain, &point);
        memcpy(bytes + i * size, &point, size);
        memcpy(bytes + (CYCLE + i) * size, &plain, size);
    }
    return PH_OK;
}

static void read_cycle(made_up_points *points, bool is_plain, uint8_t *out, uint64_t first,
                       size_t count)
{
    const size_t size = points->group->point_bytes;
    const uint8_t *cycle = (const uint8_t *)points->cycle.data + (is_plain ? CYCLE * size : 0);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * size, cycle + (first + i) % CYCLE * size, size);
    points->read += count;
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    read_cycle((made_up_points *)data, false, out, first, count);
    return PH_OK;
}

static ph_status read_plain_points(const void *data, void *out, uint64_t first, size_t count,
                                   ph_error *error)
{
    (void)error;
    read_cycle((made_up_points *)data, true, out, first, count);
    return PH_OK;
}

static ph_status make_input(made_up *m, const ph_scalar_field *field, ph_job *job)
{
    if (m->shape.is_porep) {
        m->sector.challenges = m->shape.count;
        m->sector.partitions = MADE_UP_PARTITIONS;
        m->vanilla =
            (ph_vanilla){.kind = &ph_porep_kind, .sector = &m->sector, .opened = &m->phase1};
        return ph_phase1_make_up(&m->phase1, &m->sector, 0, field, job);
    }
    const ph_sample_order order = {&ph_window_kind, &ph_sectors[m->shape.sector_size], 0, field};
    ph_post *post = NULL;
    PH_TRY(ph_post_make_up(&post, &order, m->shape.count, job));
    m->vanilla = (ph_vanilla){.kind = order.kind, .sector = order.sector, .opened = post};
    return PH_OK;
}

static ph_status create(made_up *m, const ph_backend *cpu, ph_job *job)
{
    PH_TRY(make_input(m, cpu->curve->fr, job));
    m->partition.vanilla = &m->vanilla;
    m->circuit = m->vanilla.kind->circuit(&m->partition, cpu->curve->fr);
    m->circuit.isa = cpu->isa;
    if (!m->shape.is_porep)
        m->circuit.repetition.count = m->shape.count;
    PH_TRY(ph_circuit_count(&m->circuit, job));
    for (size_t i = 0; i < PH_LENGTH(PARTS); i++)
        PH_TRY(make_points(&m->points[PARTS[i]], cpu->curve->group[ph_key_part_group(PARTS[i])],
                           &job->error));
    return ph_circuit_mark_wires(&m->density, &m->circuit, job);
}

ph_status made_up_create(made_up *m, made_up_shape shape, const ph_backend *cpu, ph_job *job)
{
    *m = (made_up){.shape = shape, .sector = ph_sectors[shape.sector_size]};
    const ph_status status = create(m, cpu, job);
    if (status != PH_OK)
        made_up_free(m);
    return status;
}

void made_up_free(made_up *m)
{
    if (!m->shape.is_porep && m->vanilla.opened)
        ph_post_free(m->vanilla.opened);
    ph_phase1_free(&m->phase1);
    ph_circuit_density_free(&m->density);
    for (size_t i = 0; i < PH_PART_COUNT; i++)
        ph_buffer_free(&m->points[i].cycle);
    memset(m, 0, sizeof *m);
}

ph_status made_up_open_key(ph_filecoin_key *key, made_up *m, const ph_backend *backend, ph_job *job)
{
    *key = (ph_filecoin_key){m->vanilla.kind, m->vanilla.sector, .size = m->circuit.size};
    ph_proving_key *proving = &key->params.key;
    *proving = (ph_proving_key){
        .verifying = {.backend = backend, .public_count = key->size.inputs - 1},
        .qap = ph_qap_bellperson(backend->curve, ph_params_log_domain(&m->circuit)),
        .a_density = &m->density.of[PH_A],
        .b_density = &m->density.of[PH_B]};
    ph_points **const sets[] = {&proving->a, &proving->b, &proving->c, &proving->h};
    ph_status status = PH_OK;
    for (size_t i = 0; i < PH_LENGTH(PARTS) && status == PH_OK; i++) {
        const ph_point_source source = {.read = read_points,
                                        .data = &m->points[PARTS[i]],
                                        .count =
                                            ph_params_count(PARTS[i], &m->circuit, &m->density),
                                        .read_plain = read_plain_points};
        status =
            backend->ops->points_open(backend, sets[i], ph_key_part_group(PARTS[i]), source, job);
    }
    if (status != PH_OK)
        ph_filecoin_key_close(key);
    return status;
}

typedef struct {
    ph_point *sum;
    const ph_proving_key *key;
    const ph_row_source *rows;
} h_work;

static ph_status sum_h(const ph_backend *backend, void *context, ph_job *job)
{
    const h_work *work = context;
    ph_vector h;
    PH_TRY(backend->ops->quotient(backend, &h, work->rows, &work->key->qap, job));
    ph_job_phase(job, "msm H");
    const ph_status status = backend->ops->msm(
        backend, work->sum, &(ph_msm_part){.points = work->key->h, .vector = &h}, 1, job);
    backend->ops->vector_free(backend, &h);
    return status;
}

/* ph_groth16_prove_from_sums would go on to verify the proof. */
static ph_status finish_from_sums(ph_proof *proof, const ph_proving_key *key,
                                  const ph_wire_sums *sums, const ph_row_source *rows, ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    const ph_workload workload = {.rows = ph_qap_size(&key->qap),
                                  .sets = {key->a, key->b, key->c, key->h},
                                  .run = sum_h,
                                  .context = &(h_work){&proof->c, key, rows}};
    PH_TRY(backend->ops->dispatch(backend, &workload, job));
    proof->a = sums->a;
    proof->b = sums->b;
    ph_point_add_var(backend->curve->group[PH_G1], &proof->c, &proof->c, &sums->c);
    return PH_OK;
}

static ph_status prove_partition(ph_proof *proof, const made_up *m, const ph_proving_key *key,
                                 const ph_partition_sums *shared, ph_job *job)
{
    ph_assignment assignment;
    ph_job_phase(job, "synthesis");
    PH_TRY(ph_circuit_evaluate(&assignment, &m->circuit, job));
    const ph_row_source rows = ph_assignment_rows(&assignment);
    const ph_status status = shared->has_sums
                                 ? finish_from_sums(proof, key, &shared->sums, &rows, job)
                                 : ph_groth16_prove_unblinded(
                                       proof, key, ph_assignment_witness(&assignment), &rows, job);
    ph_assignment_free(&assignment);
    return status;
}

ph_status made_up_prove(ph_proof proofs[MADE_UP_PARTITIONS], made_up *m, const ph_filecoin_key *key,
                        ph_job *job)
{
    ph_partition_sums shared[MADE_UP_PARTITIONS] = {0};
    const bool none_done[MADE_UP_PARTITIONS] = {0};
    memset(proofs, 0, MADE_UP_PARTITIONS * sizeof *proofs);
    if (m->shape.is_porep)
        PH_TRY(ph_share_partitions(shared, key, &m->vanilla, none_done, UINT64_MAX, job));
    for (unsigned k = 0; k < key->kind->partitions(key->sector); k++) {
        m->partition.index = k;
        PH_TRY(prove_partition(&proofs[k], m, &key->params.key, &shared[k], job));
    }
    ph_job_phase(job, NULL);
    return PH_OK;
}
