/* Usage: make-ptau bn128|bls12381 POWER FILE [beacon]
 *
 * Writes a prepared .ptau with one contribution, whose secrets are always the same, so it is only
 * for tests. Knowing them makes this hundreds of times quicker than a ceremony. With "beacon", the
 * contribution says which beacon they come from. */
#include "backend/select.h"
#include "base/cores.h"
#include "base/writer.h"
#include "circom/ceremony/draws.h"
#include "circom/ceremony/ptau_records.h"
#include "groth16/basis.h"

#include <blake2.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const ph_backend *backend;
    const ph_curve *curve;
    unsigned power;
    ph_mont_scalar secrets[PH_PTAU_SECRET_COUNT];
    ph_ptau_record record;
    ph_writer out;
    const ph_group *group;   /* Of the points being written. */
    ph_point_hasher *hasher; /* Null unless they go into the next challenge. */
    ph_job job;
} maker;

static ph_point times(const maker *m, ph_group_id group, ph_point point, ph_ptau_secret secret)
{
    ph_scalar plain;
    m->curve->fr->from_montgomery(&plain, &m->secrets[secret]);
    m->curve->group[group]->combine(&point, &point, &plain, 1);
    return point;
}

static ph_status make_record(maker *m, bool is_beacon)
{
    ph_ptau_record *record = &m->record;
    record->origin = (ph_origin){"Known", is_beacon, 10, 2, {0xab, 0xcd}};
    ph_draws draws;
    ph_ceremony_hash challenge;
    PH_TRY(ph_draws_from_beacon(&draws, &record->origin, &m->job));
    PH_TRY(ph_first_challenge(&challenge, m->curve, m->power, &m->job));
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++)
        ph_draw_scalar(&draws, &m->secrets[i], m->curve->fr);
    for (ph_ptau_secret i = 0; i < PH_PTAU_SECRET_COUNT; i++) {
        ph_knowledge_proof *proof = &record->proofs[i];
        proof->s = ph_draw_point(&draws, m->curve, PH_G1);
        proof->xs = times(m, PH_G1, proof->s, i);
        proof->xr = times(m, PH_G2, ph_ptau_proof_point(proof, i, &challenge, m->curve), i);
        record->in_g1[i] = times(m, PH_G1, ph_generator(m->curve->group[PH_G1]), i);
    }
    record->tau_g2 = times(m, PH_G2, ph_generator(m->curve->group[PH_G2]), PH_TAU);
    record->beta_g2 = times(m, PH_G2, ph_generator(m->curve->group[PH_G2]), PH_BETA);
    /* No verifier looks at what the response's hash took before the proofs, so it takes nothing. */
    blake2b_state state;
    blake2b_init(&state, sizeof(ph_ceremony_hash));
    memcpy(record->response.chain, state.h, sizeof state.h);
    return PH_OK;
}

static ph_status start_section(maker *m, uint32_t id, uint64_t size)
{
    PH_TRY(ph_write_u32(&m->out, id, &m->job.error));
    return ph_write_u64(&m->out, size, &m->job.error);
}

static ph_status write_points(void *data, const void *points, size_t count, ph_error *error)
{
    maker *m = data;
    const size_t size = m->group->point_bytes;
    for (size_t i = 0; m->hasher && i < count; i++) {
        ph_point point = {{0}};
        ph_hash_point(m->hasher, m->group,
                      memcpy(&point, (const uint8_t *)points + i * size, size));
    }
    return ph_write(&m->out, points, count * size, error);
}

static ph_status write_multiples(maker *m, ph_group_id group, ph_scalar_source scalars)
{
    return m->backend->ops->fixed_base(m->backend, &(ph_point_sink){write_points, m, NULL}, group,
                                       &scalars, &m->job);
}

static void read_difference(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const ph_basis *bases = data;
    const ph_scalar_source sources[2] = {ph_basis_scalars(&bases[0]), ph_basis_scalars(&bases[1])};
    ph_scalar others[256];
    ph_scalars_read(&sources[0], out, first, count);
    for (size_t i = 0; i < count; i++) {
        if (i % PH_LENGTH(others) == 0)
            ph_scalars_read(&sources[1], others, first + i, ph_min(PH_LENGTH(others), count - i));
        bases->field->sub(&out[i], &out[i], &others[i % PH_LENGTH(others)]);
    }
}

/* The largest basis lacks the term of the power that the file lacks, tau^(n - 1) root^i / n. */
static ph_status write_basis(maker *m, ph_group_id group, unsigned log_size,
                             const ph_mont_scalar *scale)
{
    const ph_scalar_field *field = m->curve->fr;
    const ph_qap qap = ph_qap_circom(m->curve, log_size);
    const uint64_t size = ph_qap_size(&qap);
    ph_basis bases[2] = {ph_basis_of_rows(field, &qap, &m->secrets[PH_TAU])};
    field->mont_mul(&bases[0].scale, &bases[0].scale, scale);
    if (log_size <= m->power)
        return write_multiples(m, group, ph_basis_scalars(&bases[0]));
    const ph_mont_scalar top = ph_mont_pow(field, &m->secrets[PH_TAU], size - 1);
    bases[1] = (ph_basis){
        .field = field, .ratio = qap.root, .scale = ph_mont_from_u64(field, size), .count = size};
    field->invert(&bases[1].scale, &bases[1].scale);
    field->mont_mul(&bases[1].scale, &bases[1].scale, &top);
    return write_multiples(
        m, group, (ph_scalar_source){.read = read_difference, .data = bases, .count = size});
}

static ph_status write_series(maker *m, ph_series series, bool is_lagrange)
{
    const ph_scalar_field *field = m->curve->fr;
    const ph_mont_scalar scales[] = {field->one, field->one, m->secrets[PH_ALPHA],
                                     m->secrets[PH_BETA]};
    const ph_group_id group = series == PH_TAU_G2 ? PH_G2 : PH_G1;
    const unsigned largest = m->power + (series == PH_TAU_G1);
    const uint64_t count = is_lagrange ? 2 * ph_power_of_two(largest) - 1
                                       : ph_power_of_two(largest) - (series == PH_TAU_G1);
    m->group = m->curve->group[group];
    PH_TRY(start_section(m, (is_lagrange ? 12 : 2) + series, count * m->group->point_bytes));
    const ph_basis powers = {
        .field = field, .ratio = m->secrets[PH_TAU], .scale = scales[series], .count = count};
    if (!is_lagrange)
        return write_multiples(m, group, ph_basis_scalars(&powers));
    for (unsigned log_size = 0; log_size <= largest; log_size++)
        PH_TRY(write_basis(m, group, log_size, &scales[series]));
    return PH_OK;
}

static ph_status write_record(maker *m)
{
    const ph_ptau_record *r = &m->record;
    const size_t g1 = m->curve->group[PH_G1]->point_bytes;
    uint8_t bytes[sizeof *r + PH_MOST_ORIGIN_BYTES];
    uint8_t *next = mempcpy(bytes, &(uint32_t){1}, sizeof(uint32_t));
    next = mempcpy(mempcpy(next, &r->in_g1[PH_TAU], g1), &r->tau_g2, 2 * g1);
    next = mempcpy(mempcpy(next, &r->in_g1[PH_ALPHA], g1), &r->in_g1[PH_BETA], g1);
    next = mempcpy(next, &r->beta_g2, 2 * g1);
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++)
        next = mempcpy(mempcpy(next, &r->proofs[i].s, g1), &r->proofs[i].xs, g1);
    for (size_t i = 0; i < PH_PTAU_SECRET_COUNT; i++)
        next = mempcpy(next, &r->proofs[i].xr, 2 * g1);
    next = mempcpy(next, &r->response, sizeof r->response);
    next = mempcpy(next, &r->next_challenge, sizeof r->next_challenge);
    const size_t size = (size_t)(next - bytes) + ph_encode_origin(next, &r->origin);
    PH_TRY(start_section(m, 7, size));
    return ph_write(&m->out, bytes, size, &m->job.error);
}

static ph_status write_file(maker *m, ph_point_hasher *hasher)
{
    ph_error *error = &m->job.error;
    const size_t prime_bytes = m->curve->base_words * sizeof(uint64_t);
    PH_TRY(ph_write(&m->out, "ptau\1\0\0\0\13\0\0\0", PH_FILE_HEADER_BYTES, error));
    PH_TRY(start_section(m, 1, prime_bytes + 3 * sizeof(uint32_t)));
    PH_TRY(ph_write_u32(&m->out, prime_bytes, error));
    PH_TRY(ph_write(&m->out, m->curve->group[PH_G1]->modulus, prime_bytes, error));
    PH_TRY(ph_write(&m->out, (const uint32_t[]){m->power, m->power}, 2 * sizeof(uint32_t), error));

    const ph_ceremony_hash response = ph_response_hash(&m->record, m->curve);
    ph_hash_start(m->hasher = hasher);
    ph_hash_bytes(hasher, &response, sizeof response);
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++)
        PH_TRY(write_series(m, series, false));
    m->group = m->curve->group[PH_G2];
    PH_TRY(start_section(m, 6, m->group->point_bytes));
    PH_TRY(write_points(m, &m->record.beta_g2, 1, error));
    m->record.next_challenge = ph_hash_so_far(hasher);
    m->hasher = NULL;

    PH_TRY(write_record(m));
    for (ph_series series = 0; series < PH_SERIES_COUNT; series++)
        PH_TRY(write_series(m, series, true));
    return PH_OK;
}

static ph_status make(maker *m, char **words)
{
    static ph_point_hasher hasher;
    ph_error *error = &m->job.error;
    ph_backend_choice choice;
    PH_TRY(ph_backend_select(&choice, "auto", error));
    PH_TRY(ph_pool_create(&m->job.pool, ph_usable_cores(), error));
    m->backend = choice.on_curve[strcmp(words[0], "bn128") == 0 ? PH_BN254 : PH_BLS12_381];
    m->curve = m->backend->curve;
    m->power = (unsigned)strtoul(words[1], NULL, 10);
    PH_TRY(ph_output_open(m->out.output, words[2], true, error));
    PH_TRY(make_record(m, words[3] != NULL));
    PH_TRY(ph_writer_end(&m->out, write_file(m, &hasher), error));
    return ph_output_commit(m->out.output, 1, error);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("Usage: make-ptau bn128|bls12381 POWER FILE [beacon]\n", stderr);
        return 2;
    }
    ph_output output = {0};
    maker m = {.out.output = &output};
    const ph_status status = make(&m, argv + 1);
    if (status != PH_OK)
        fprintf(stderr, "make-ptau: %s\n", m.job.error.message);
    ph_output_close(&output);
    ph_pool_destroy(m.job.pool);
    return status == PH_OK ? 0 : 2;
}
