#include "groth16/memory_key.h"

typedef struct {
    memory_key *key;
    const ph_curve *curve;
    key_array *current;
} writer;

static ph_status take_constants(void *data, const ph_key_constants *constants, ph_job *job)
{
    (void)job;
    const writer *w = data;
    w->key->constants = *constants;
    return PH_OK;
}

static ph_status start_part(void *data, ph_key_part part, ph_job *job)
{
    (void)job;
    writer *w = data;
    w->current = &w->key->parts[part];
    w->current->point_bytes = w->curve->group[ph_key_part_group(part)]->point_bytes;
    return PH_OK;
}

static ph_status take_points(void *data, const void *points, size_t count, ph_error *error)
{
    (void)error;
    key_array *array = ((writer *)data)->current;
    assert_true(array->count + count <= PH_LENGTH(array->points));
    for (size_t i = 0; i < count; i++)
        memcpy(&array->points[array->count++], (const uint8_t *)points + i * array->point_bytes,
               array->point_bytes);
    return PH_OK;
}

void memory_key_set_up(memory_key *key, subject *s, ph_qap qap)
{
    memset(key, 0, sizeof *key);
    key->qap = qap;
    writer w = {key, s->curve, NULL};
    const ph_key_sink sink = {take_constants, start_part, {take_points, &w, NULL}, NULL};
    const ph_constraint_source constraints = circuit_constraints();
    assert_ok(ph_groth16_setup(&sink, s->backend, &qap, &constraints, &s->job));
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    const key_array *array = data;
    if (first + count > array->count)
        return ph_fail(error, PH_IO_ERROR, "the key is cut short");
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * array->point_bytes, &array->points[first + i],
               array->point_bytes);
    return PH_OK;
}

static ph_points *open_part(const memory_key *key, ph_key_part part, const ph_backend *backend,
                            ph_job *job)
{
    const ph_point_source source = {read_points, &key->parts[part], key->parts[part].count, NULL};
    ph_points *points = NULL;
    assert_ok(backend->ops->points_open(backend, &points, ph_key_part_group(part), source, job));
    return points;
}

ph_proving_key memory_key_open(const memory_key *key, const ph_backend *backend, ph_job *job)
{
    const key_array *inputs = &key->parts[PH_PART_INPUTS];
    ph_proving_key opened = {
        .verifying = {.backend = backend,
                      .alpha = key->constants.alpha_g1,
                      .beta = key->constants.beta_g2,
                      .gamma = key->constants.gamma_g2,
                      .delta = key->constants.delta_g2,
                      .public_count = inputs->count - 1},
        .qap = key->qap,
        .a = open_part(key, PH_PART_A, backend, job),
        .b = open_part(key, PH_PART_B_IN_G2, backend, job),
        .c = open_part(key, PH_PART_C, backend, job),
        .h = open_part(key, PH_PART_H, backend, job),
    };
    ph_buffer *packed = &opened.verifying.inputs;
    assert_ok(ph_buffer_create(packed, inputs->count, inputs->point_bytes, &job->error));
    assert_ok(read_points(inputs, packed->data, 0, inputs->count, &job->error));
    /* Some tests damage the key on purpose, and go on to use it. */
    ph_job unwatched = {.pool = job->pool};
    (void)ph_verifying_key_prepare(&opened.verifying, &unwatched);
    return opened;
}

const memory_key *shared_key(subject *s)
{
    static memory_key keys[PH_CURVE_COUNT];
    memory_key *key = &keys[s->curve->id];
    if (key->qap.log_size == 0) {
        random_restart();
        memory_key_set_up(key, s, ph_qap_circom(s->curve, LOG_DOMAIN));
    }
    random_restart();
    return key;
}

ph_status prove_with(ph_proof *proof, subject *s, const memory_key *key, const circuit *c)
{
    ph_proving_key opened = memory_key_open(key, s->backend, &s->job);
    const ph_row_source rows = circuit_rows(c, false);
    memset(proof, 0x5a, sizeof *proof);
    const ph_proof before = *proof;
    const ph_status status = ph_groth16_prove(proof, &opened, circuit_witness(c), &rows, &s->job);
    ph_proving_key_free(&opened);
    if (status != PH_OK)
        assert_memory_equal(proof, &before, sizeof before);
    return status;
}

ph_status verify_with(subject *s, const memory_key *key, const ph_proof *proof, const circuit *c)
{
    ph_proving_key opened = memory_key_open(key, s->backend, &s->job);
    const ph_status status =
        ph_groth16_verify(&opened.verifying, proof, circuit_public_values(c), &s->job);
    ph_proving_key_free(&opened);
    return status;
}

ph_proof unblinded_proof(const ph_backend *backend, const memory_key *key, const circuit *c,
                         ph_job *job)
{
    ph_proving_key opened = memory_key_open(key, backend, job);
    const ph_row_source rows = circuit_rows(c, false);
    ph_proof proof;
    assert_ok(ph_groth16_prove_unblinded(&proof, &opened, circuit_witness(c), &rows, job));
    ph_proving_key_free(&opened);
    return proof;
}
