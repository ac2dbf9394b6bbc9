#include "groth16/prove.h"

#include "groth16/blind.h"
#include "groth16/random.h"

static ph_status find_h(ph_vector *vectors[3], const ph_proving_key *key, const ph_row_source *rows,
                        ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    ph_scalar *host[3];
    ph_job_phase(job, "rows");
    for (size_t i = 0; i < 3; i++) {
        PH_TRY(backend->ops->vector_create(backend, &vectors[i], ph_qap_size(&key->qap), job));
        host[i] = backend->ops->vector_host(vectors[i]);
    }
    PH_TRY(rows->fill(rows->data, host, job));
    ph_job_phase(job, "quotient");
    return backend->ops->quotient(backend, vectors, rows->has_c, &key->qap, job);
}

/* The private wires and H land in one point, so they share one MSM and its buckets. */
static ph_status find_c(ph_point *c, const ph_proving_key *key, ph_scalar_source witness,
                        const ph_row_source *rows, ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    ph_vector *vectors[3] = {NULL};
    ph_status status = find_h(vectors, key, rows, job);
    backend->ops->vector_free(vectors[1]);
    backend->ops->vector_free(vectors[2]);
    if (status == PH_OK) {
        const uint64_t first_private = key->verifying.public_count + 1;
        const ph_msm_part parts[] = {
            {.points = key->c,
             .scalars = ph_scalars_slice(witness, first_private, witness.count - first_private)},
            {.points = key->h, .vector = vectors[0]},
        };
        ph_job_phase(job, "msm C");
        status = backend->ops->msm(backend, c, parts, PH_LENGTH(parts), job);
    }
    backend->ops->vector_free(vectors[0]);
    return status;
}

static ph_status sum_over_wires(ph_point *sum, const ph_backend *backend, const ph_points *points,
                                ph_masked_values witness, ph_job *job)
{
    const ph_msm_part part = {
        .points = points, .scalars = witness.density ? ph_scalars_masked(&witness) : witness.all};
    return backend->ops->msm(backend, sum, &part, 1, job);
}

ph_status ph_groth16_prove_unblinded(ph_proof *secret, const ph_proving_key *key,
                                     ph_scalar_source witness, const ph_row_source *rows,
                                     ph_job *job)
{
    const ph_backend *backend = key->verifying.backend;
    PH_TRY(find_c(&secret->c, key, witness, rows, job));
    ph_job_phase(job, "msm A");
    PH_TRY(sum_over_wires(&secret->a, backend, key->a, (ph_masked_values){witness, key->a_density},
                          job));
    ph_point_add_var(backend->curve->group[PH_G1], &secret->a, &secret->a, &key->verifying.alpha);
    ph_job_phase(job, "msm B");
    PH_TRY(sum_over_wires(&secret->b, backend, key->b, (ph_masked_values){witness, key->b_density},
                          job));
    ph_point_add_var(backend->curve->group[PH_G2], &secret->b, &secret->b, &key->verifying.beta);
    return PH_OK;
}

ph_status ph_groth16_prove(ph_proof *proof, const ph_proving_key *key, ph_scalar_source witness,
                           const ph_row_source *rows, ph_job *job)
{
    const ph_verifying_key *verifying = &key->verifying;
    ph_proof secret;
    ph_proof blinded;
    ph_status status = ph_groth16_prove_unblinded(&secret, key, witness, rows, job);
    if (status == PH_OK) {
        ph_job_phase(job, "blind");
        status = ph_groth16_blind(&blinded, &secret, verifying, job);
    }
    explicit_bzero(&secret, sizeof secret);
    ph_wipe_stack();
    if (status == PH_OK) {
        ph_job_phase(job, "verify");
        status = ph_groth16_verify(verifying, &blinded,
                                   ph_scalars_slice(witness, 1, verifying->public_count), job);
    }
    if (status == PH_OK)
        *proof = blinded;
    explicit_bzero(&blinded, sizeof blinded);
    return status;
}

/* An operation's memory may be in two buffers, and each may end in a huge page. */
static uint64_t with_rounding(size_t bytes)
{
    return ph_buffer_footprint(bytes) + ph_min(bytes, 2 << 20);
}

uint64_t ph_groth16_proving_bytes(const ph_proving_key *key, uint64_t wire_count, unsigned threads)
{
    const ph_backend *backend = key->verifying.backend;
    const ph_backend_ops *ops = backend->ops;
    const uint64_t domain = ph_qap_size(&key->qap);
    const uint64_t vector = ph_buffer_footprint(domain * sizeof(ph_scalar));
    const uint64_t b_count = key->b_density ? key->b_density->kept : wire_count;
    const uint64_t for_h =
        3 * vector + with_rounding(ops->quotient_bytes(backend, &key->qap, threads));
    const uint64_t for_c =
        vector + with_rounding(ops->msm_bytes(backend, PH_G1, wire_count + domain, threads));
    return ph_max(ph_max(for_h, for_c),
                  with_rounding(ops->msm_bytes(backend, PH_G2, b_count, threads)));
}

void ph_proving_key_free(ph_proving_key *key)
{
    ph_points *const sets[] = {key->a, key->b, key->c, key->h};
    for (size_t i = 0; i < PH_LENGTH(sets); i++) {
        if (sets[i])
            key->verifying.backend->ops->points_close(sets[i]);
    }
    ph_verifying_key_free(&key->verifying);
}
