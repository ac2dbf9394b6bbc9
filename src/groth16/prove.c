#include "groth16/prove.h"

#include "groth16/blind.h"
#include "groth16/random.h"

typedef struct {
    ph_proof secret;
    ph_proof blinded;
    ph_wire_sums own_sums;
    const ph_proving_key *key;
    const ph_wire_sums *given_sums; /* Optional. */
    ph_scalar_source witness;
    const ph_row_source *rows;
} proving;

typedef struct {
    ph_wire_sums *sums;
    const ph_proving_key *key;
    const ph_bit_values *witnesses;
    size_t count;
} summing;

static uint64_t first_private_wire(const ph_proving_key *key)
{
    return key->verifying.public_count + 1;
}

/* A single witness's pass is part of its proof, and goes on in that proof's phase "msm C". */
static ph_status sum_compact_wires(const ph_backend *backend, void *context, ph_job *job)
{
    const summing *s = context;
    const ph_proving_key *key = s->key;
    const struct {
        const char *phases[2];
        size_t offset;
        ph_shared_input input;
    } passes[] = {
        {{NULL, "shared C"},
         offsetof(ph_wire_sums, c),
         {key->c, NULL, first_private_wire(key), s->witnesses, s->count}},
        {{"msm A", "shared A"},
         offsetof(ph_wire_sums, a),
         {key->a, key->a_density, 0, s->witnesses, s->count}},
        {{"msm B", "shared B"},
         offsetof(ph_wire_sums, b),
         {key->b, key->b_density, 0, s->witnesses, s->count}},
    };
    ph_buffer found;
    PH_TRY(ph_buffer_create(&found, s->count, sizeof(ph_point), &job->error));
    ph_point *points = found.data;
    ph_status status = PH_OK;
    for (size_t i = 0; i < PH_LENGTH(passes) && status == PH_OK; i++) {
        if (passes[i].phases[s->count > 1])
            ph_job_phase(job, passes[i].phases[s->count > 1]);
        status = backend->ops->msm_shared(backend, points, &passes[i].input, job);
        for (size_t k = 0; k < s->count; k++)
            memcpy((uint8_t *)&s->sums[k] + passes[i].offset, &points[k], sizeof *points);
    }
    ph_buffer_free(&found);
    return status;
}

/* The private wires and H land in one point, so they can share one MSM and its buckets. */
static ph_status find_c(const ph_backend *backend, proving *p, ph_job *job)
{
    const ph_proving_key *key = p->key;
    ph_vector h;
    PH_TRY(backend->ops->quotient(backend, &h, p->rows, &key->qap, job));
    const uint64_t first = first_private_wire(key);
    const ph_msm_part parts[] = {
        {.points = key->c,
         .scalars = ph_scalars_slice(p->witness, first, p->witness.count - first)},
        {.points = key->h, .vector = &h},
    };
    ph_job_phase(job, "msm C");
    const ph_status status = backend->ops->msm(backend, &p->secret.c, parts, PH_LENGTH(parts), job);
    backend->ops->vector_free(backend, &h);
    return status;
}

/* Only the CPU's back end implements msm_bytes, as backend.h promises. */
static bool is_cpu(const ph_backend *backend)
{
    return backend->ops->msm_bytes != NULL;
}

/* The part of C that comes from H. On the CPU, its MSM works in the quotient's second vector, if
 * that is large enough. `leaves_memory` keeps the vectors in the job's scratch memory afterwards.
 * Neither raises the proof's peak. */
static ph_status sum_h(const ph_backend *backend, proving *p, bool leaves_memory, ph_job *job)
{
    const ph_proving_key *key = p->key;
    const size_t vector_bytes = ph_qap_size(&key->qap) * sizeof(ph_scalar);
    if (is_cpu(backend) && p->rows->has_c &&
        backend->ops->msm_bytes(backend, PH_G1, key->h->source.count, job) <= vector_bytes) {
        PH_TRY(ph_scratch_take(&job->scratch, vector_bytes, &job->error));
        job->scratch.kept_bytes = vector_bytes;
    }
    ph_vector h;
    ph_status status = backend->ops->quotient(backend, &h, p->rows, &key->qap, job);
    if (status == PH_OK) {
        ph_job_phase(job, "msm C");
        status = backend->ops->msm(backend, &p->secret.c,
                                   &(ph_msm_part){.points = key->h, .vector = &h}, 1, job);
        if (leaves_memory)
            job->scratch.vector = h.host;
        else
            backend->ops->vector_free(backend, &h);
    }
    if (!leaves_memory)
        ph_scratch_free(&job->scratch);
    return status;
}

static ph_status sum_over_wires(ph_point *sum, const ph_backend *backend, const ph_points *points,
                                ph_masked_values witness, ph_job *job)
{
    const ph_msm_part part = {
        .points = points, .scalars = witness.density ? ph_scalars_masked(&witness) : witness.all};
    return backend->ops->msm(backend, sum, &part, 1, job);
}

static ph_status run_scalar_msms(const ph_backend *backend, proving *p, ph_job *job)
{
    const ph_proving_key *key = p->key;
    PH_TRY(find_c(backend, p, job));
    ph_job_phase(job, "msm A");
    PH_TRY(sum_over_wires(&p->own_sums.a, backend, key->a,
                          (ph_masked_values){p->witness, key->a_density}, job));
    ph_job_phase(job, "msm B");
    return sum_over_wires(&p->own_sums.b, backend, key->b,
                          (ph_masked_values){p->witness, key->b_density}, job);
}

/* The three MSMs work in the same memory, which the first of them maps. */
static ph_status sum_scalar_wires(const ph_backend *backend, proving *p, ph_job *job)
{
    const ph_proving_key *key = p->key;
    const uint64_t c_count = key->c->source.count + key->h->source.count;
    const ph_backend *host = key->verifying.backend; /* A device's has no such operation. */
    job->scratch.kept_bytes = ph_max(host->ops->msm_bytes(host, PH_G1, c_count, job),
                                     host->ops->msm_bytes(host, PH_G2, key->b->source.count, job));
    const ph_status status = run_scalar_msms(backend, p, job);
    ph_scratch_free(&job->scratch);
    return status;
}

/* Null unless the witness is compact, and summing it so stays within the proof's stated memory. */
static const ph_bit_values *compact_witness(const proving *p, const ph_job *job)
{
    const ph_bit_values *bits = ph_scalars_as_bits(&p->witness);
    return bits && ph_groth16_summing_bytes(p->key, (ph_shared_size){1, bits->wide_count}, job) <=
                       ph_groth16_proving_bytes(p->key, bits->count, p->rows->has_c, job)
               ? bits
               : NULL;
}

static ph_status find_unblinded(const ph_backend *backend, void *context, ph_job *job)
{
    proving *p = context;
    const ph_proving_key *key = p->key;
    const ph_wire_sums *sums = p->given_sums;
    p->given_sums = NULL; /* A second run is to rule out a device, which may have found them. */
    const ph_bit_values *bits = sums ? NULL : compact_witness(p, job);
    /* Sums from a shared pass show that more partitions may follow, which can use this one's
     * vectors. A proof that finds its own sums has no room for those vectors beside its MSMs. */
    const bool leaves_memory = sums && job->keeps_scratch && is_cpu(backend);
    if (!leaves_memory)
        ph_scratch_free(&job->scratch);
    PH_TRY(sums || bits ? sum_h(backend, p, leaves_memory, job)
                        : sum_scalar_wires(backend, p, job));
    if (bits)
        PH_TRY(sum_compact_wires(backend, &(summing){&p->own_sums, key, bits, 1}, job));
    if (!sums)
        sums = &p->own_sums;
    const ph_group *const *groups = backend->curve->group;
    ph_point_add_var(groups[PH_G1], &p->secret.a, &sums->a, &key->verifying.alpha);
    ph_point_add_var(groups[PH_G2], &p->secret.b, &sums->b, &key->verifying.beta);
    ph_point_add_var(groups[PH_G1], &p->secret.c, &p->secret.c, &sums->c);
    return PH_OK;
}

static ph_status blind_and_verify(void *context, ph_job *job)
{
    proving *p = context;
    const ph_verifying_key *key = &p->key->verifying;
    ph_job_phase(job, "blind");
    PH_TRY(ph_groth16_blind(&p->blinded, &p->secret, key, job));
    ph_job_phase(job, "verify");
    return ph_groth16_verify(key, &p->blinded, ph_scalars_slice(p->witness, 1, key->public_count),
                             job);
}

static ph_status prove(ph_proof *proof, bool is_blinded, proving *p, ph_job *job)
{
    const ph_proving_key *key = p->key;
    const ph_backend *backend = key->verifying.backend;
    const bool sums_wires = !p->given_sums;
    const ph_workload workload = {.rows = ph_qap_size(&key->qap),
                                  .sets = {sums_wires ? key->a : NULL, sums_wires ? key->b : NULL,
                                           sums_wires ? key->c : NULL, key->h},
                                  .run = find_unblinded,
                                  .check = is_blinded ? blind_and_verify : NULL,
                                  .context = p};
    const ph_status status = backend->ops->dispatch(backend, &workload, job);
    if (status == PH_OK)
        *proof = is_blinded ? p->blinded : p->secret;
    explicit_bzero(p, sizeof *p);
    ph_wipe_stack();
    return status;
}

ph_status ph_groth16_prove(ph_proof *proof, const ph_proving_key *key, ph_scalar_source witness,
                           const ph_row_source *rows, ph_job *job)
{
    return ph_groth16_prove_from_sums(proof, key, NULL, witness, rows, job);
}

ph_status ph_groth16_prove_from_sums(ph_proof *proof, const ph_proving_key *key,
                                     const ph_wire_sums *sums, ph_scalar_source witness,
                                     const ph_row_source *rows, ph_job *job)
{
    return prove(proof, true,
                 &(proving){.key = key, .given_sums = sums, .witness = witness, .rows = rows}, job);
}

ph_status ph_groth16_prove_unblinded(ph_proof *secret, const ph_proving_key *key,
                                     ph_scalar_source witness, const ph_row_source *rows,
                                     ph_job *job)
{
    return prove(secret, false, &(proving){.key = key, .witness = witness, .rows = rows}, job);
}

ph_status ph_groth16_sum_wires(ph_wire_sums *sums, const ph_proving_key *key,
                               const ph_bit_values *witnesses, size_t count, ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    const ph_workload workload = {.rows = ph_qap_size(&key->qap),
                                  .sets = {key->a, key->b, key->c},
                                  .run = sum_compact_wires,
                                  .context = &(summing){sums, key, witnesses, count}};
    const ph_status status = backend->ops->dispatch(backend, &workload, job);
    ph_wipe_stack();
    return status;
}

uint64_t ph_groth16_summing_bytes(const ph_proving_key *key, ph_shared_size size, const ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    const ph_points *const sets[] = {key->a, key->b, key->c};
    uint64_t most = 0;
    for (size_t i = 0; i < PH_LENGTH(sets); i++)
        most = ph_max(most, backend->ops->msm_shared_bytes(backend, sets[i], size, job));
    return ph_buffers_footprint(most + size.witness_count * sizeof(ph_point), 4);
}

uint64_t ph_groth16_proving_bytes(const ph_proving_key *key, uint64_t wire_count, bool has_c,
                                  const ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    const ph_backend_ops *ops = backend->ops;
    const uint64_t domain = ph_qap_size(&key->qap);
    const uint64_t b_count = key->b_density ? key->b_density->kept : wire_count;
    const uint64_t for_h = ph_buffers_footprint(ops->quotient_bytes(backend, &key->qap, has_c, job),
                                                job->is_lean ? 3 : 4);
    const uint64_t for_c =
        ph_buffer_footprint(domain * sizeof(ph_scalar)) +
        ph_buffers_footprint(ops->msm_bytes(backend, PH_G1, wire_count + domain, job), 2);
    return ph_max(ph_max(for_h, for_c),
                  ph_buffers_footprint(ops->msm_bytes(backend, PH_G2, b_count, job), 2));
}

void ph_proving_key_free(ph_proving_key *key)
{
    ph_points *const sets[] = {key->a, key->b, key->c, key->h};
    for (size_t i = 0; i < PH_LENGTH(sets); i++) {
        if (sets[i])
            key->verifying.backend->ops->points_close(sets[i]);
    }
    ph_verifying_key_free(&key->verifying);
    *key = (ph_proving_key){0};
}
