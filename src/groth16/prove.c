#include "groth16/prove.h"

#include "groth16/blind.h"
#include "groth16/random.h"

typedef struct {
    ph_proof secret;
    ph_proof blinded;
    const ph_proving_key *key;
    ph_scalar_source witness;
    const ph_row_source *rows;
} proving;

/* The private wires and H land in one point, so they share one MSM and its buckets. */
static ph_status find_c(const ph_backend *backend, proving *p, ph_job *job)
{
    const ph_proving_key *key = p->key;
    ph_vector h;
    PH_TRY(backend->ops->quotient(backend, &h, p->rows, &key->qap, job));
    const uint64_t first_private = key->verifying.public_count + 1;
    const ph_msm_part parts[] = {
        {.points = key->c,
         .scalars = ph_scalars_slice(p->witness, first_private, p->witness.count - first_private)},
        {.points = key->h, .vector = &h},
    };
    ph_job_phase(job, "msm C");
    const ph_status status = backend->ops->msm(backend, &p->secret.c, parts, PH_LENGTH(parts), job);
    backend->ops->vector_free(backend, &h);
    return status;
}

static ph_status sum_over_wires(ph_point *sum, const ph_backend *backend, const ph_points *points,
                                ph_masked_values witness, ph_job *job)
{
    const ph_msm_part part = {
        .points = points, .scalars = witness.density ? ph_scalars_masked(&witness) : witness.all};
    return backend->ops->msm(backend, sum, &part, 1, job);
}

static ph_status find_unblinded(const ph_backend *backend, void *context, ph_job *job)
{
    proving *p = context;
    const ph_proving_key *key = p->key;
    ph_proof *secret = &p->secret;
    PH_TRY(find_c(backend, p, job));
    ph_job_phase(job, "msm A");
    PH_TRY(sum_over_wires(&secret->a, backend, key->a,
                          (ph_masked_values){p->witness, key->a_density}, job));
    ph_job_phase(job, "msm B");
    PH_TRY(sum_over_wires(&secret->b, backend, key->b,
                          (ph_masked_values){p->witness, key->b_density}, job));
    ph_point_add_var(backend->curve->group[PH_G1], &secret->a, &secret->a, &key->verifying.alpha);
    ph_point_add_var(backend->curve->group[PH_G2], &secret->b, &secret->b, &key->verifying.beta);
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

static ph_status prove(ph_proof *proof, bool is_blinded, const ph_proving_key *key,
                       ph_scalar_source witness, const ph_row_source *rows, ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    proving p = {.key = key, .witness = witness, .rows = rows};
    const ph_workload workload = {.rows = ph_qap_size(&key->qap),
                                  .sets = {key->a, key->b, key->c, key->h},
                                  .run = find_unblinded,
                                  .check = is_blinded ? blind_and_verify : NULL,
                                  .context = &p};
    const ph_status status = backend->ops->dispatch(backend, &workload, job);
    if (status == PH_OK)
        *proof = is_blinded ? p.blinded : p.secret;
    explicit_bzero(&p, sizeof p);
    ph_wipe_stack();
    return status;
}

ph_status ph_groth16_prove(ph_proof *proof, const ph_proving_key *key, ph_scalar_source witness,
                           const ph_row_source *rows, ph_job *job)
{
    return prove(proof, true, key, witness, rows, job);
}

ph_status ph_groth16_prove_unblinded(ph_proof *secret, const ph_proving_key *key,
                                     ph_scalar_source witness, const ph_row_source *rows,
                                     ph_job *job)
{
    return prove(secret, false, key, witness, rows, job);
}

uint64_t ph_groth16_proving_bytes(const ph_proving_key *key, uint64_t wire_count, bool has_c,
                                  const ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    const ph_backend_ops *ops = backend->ops;
    const uint64_t domain = ph_qap_size(&key->qap);
    const uint64_t b_count = key->b_density ? key->b_density->kept : wire_count;
    const uint64_t for_h =
        ph_buffers_footprint(ops->quotient_bytes(backend, &key->qap, has_c, job), 3);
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
