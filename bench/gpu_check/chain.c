#include "chain.h"

enum { CONSTANT_WIRE, OUTPUT_WIRE, FIRST_X, SPARE_ROWS = 16, ROWS_PER_TASK = 4096 };

const char *const CHAIN_WITNESS_NAMES[CHAIN_WITNESS_KINDS] = {"dense", "mostly bits", "all equal",
                                                              "small and signed"};

static uint64_t wire_count(const chain *c)
{
    return FIRST_X + c->steps;
}

static uint64_t result_wire(const chain *c, uint64_t step)
{
    return step + 1 == c->steps ? OUTPUT_WIRE : FIRST_X + step + 1;
}

static void put_term(uint8_t *record, uint64_t wire, uint64_t coefficient)
{
    memcpy(record, &(uint32_t){(uint32_t)wire}, sizeof(uint32_t));
    memcpy(record + sizeof(uint32_t), &(ph_scalar){{coefficient}}, sizeof(ph_scalar));
}

static ph_status visit(const void *data, ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    const chain *c = data;
    uint8_t terms[3][PH_TERM_BYTES];
    const ph_terms sides[3] = {
        {terms[0], PH_TERM_BYTES, 1}, {terms[0], PH_TERM_BYTES, 2}, {terms[2], PH_TERM_BYTES, 1}};
    for (uint64_t step = 0; step < c->steps; step++) {
        put_term(terms[0], FIRST_X + step, 1);
        put_term(terms[1], CONSTANT_WIRE, step + 1);
        put_term(terms[2], result_wire(c, step), 1);
        PH_TRY(visitor(context, step, sides, &job->error));
    }
    return PH_OK;
}

static ph_status keep_constants(void *data, const ph_key_constants *constants, ph_job *job)
{
    (void)job;
    ((chain *)data)->constants = *constants;
    return PH_OK;
}

static ph_status start_part(void *data, ph_key_part part, ph_job *job)
{
    chain *c = data;
    chain_array *array = &c->arrays[c->writing = part];
    array->point_bytes = c->curve->group[ph_key_part_group(part)]->point_bytes;
    return ph_buffer_create(&array->points, part == PH_PART_INPUTS ? FIRST_X : ph_qap_size(&c->qap),
                            array->point_bytes, &job->error);
}

static ph_status keep_points(void *data, const void *points, size_t count, ph_error *error)
{
    (void)error;
    chain *c = data;
    chain_array *array = &c->arrays[c->writing];
    memcpy((uint8_t *)array->points.data + array->count * array->point_bytes, points,
           count * array->point_bytes);
    array->count += count;
    return PH_OK;
}

ph_status chain_create(chain *c, const ph_backend *cpu, unsigned log_size, ph_h_basis convention,
                       ph_job *job)
{
    *c = (chain){.curve = cpu->curve,
                 .qap = (convention == PH_H_COSET_VALUES ? ph_qap_circom
                                                         : ph_qap_bellperson)(cpu->curve, log_size),
                 .steps = ph_power_of_two(log_size) - SPARE_ROWS};
    PH_TRY(ph_buffer_create(&c->witness, wire_count(c), sizeof(ph_scalar), &job->error));
    chain_set_witness(c, CHAIN_DENSE);
    const ph_constraint_source constraints = {wire_count(c), 1, c->steps, visit, c, {0}};
    const ph_key_sink sink = {keep_constants, start_part, {keep_points, c, NULL}, NULL};
    const ph_status status = ph_groth16_setup(&sink, cpu, &c->qap, &constraints, job);
    if (status != PH_OK)
        chain_free(c);
    return status;
}

void chain_free(chain *c)
{
    ph_buffer_free(&c->witness);
    for (size_t i = 0; i < PH_PART_COUNT; i++)
        ph_buffer_free(&c->arrays[i].points);
    *c = (chain){0};
}

static ph_scalar skewed(const ph_scalar_field *field, chain_witness kind, ph_scalar dense)
{
    ph_scalar small = {{dense.word[0] % 600}};
    field->sub(&small, &small, &(ph_scalar){{300}});
    if (kind == CHAIN_MOSTLY_BITS && dense.word[1] % 100 > 0)
        return (ph_scalar){{dense.word[0] % 2}};
    return kind == CHAIN_ALL_EQUAL      ? ph_mont_times_radix(&field->one)
           : kind == CHAIN_SMALL_SIGNED ? small
                                        : dense;
}

void chain_set_witness(chain *c, chain_witness kind)
{
    const ph_scalar_field *field = c->curve->fr;
    ph_scalar *witness = c->witness.data;
    ph_scalar x = ph_mont_times_radix(&field->one); /* Any wide value would do. */
    witness[CONSTANT_WIRE] = (ph_scalar){{1}};
    witness[FIRST_X] = x;
    for (uint64_t step = 0; step < c->steps; step++) {
        ph_scalar sum;
        field->add(&sum, &x, &(ph_scalar){{step + 1}});
        ph_mont_scalar factor;
        field->to_montgomery(&factor, &sum);
        field->mixed_mul(&x, &x, &factor);
        witness[result_wire(c, step)] = skewed(field, kind, x);
    }
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    const chain_array *array = data;
    memcpy(out, (const uint8_t *)array->points.data + first * array->point_bytes,
           count * array->point_bytes);
    return PH_OK;
}

static ph_status open_key(ph_proving_key *key, const chain *c, const ph_backend *backend,
                          ph_job *job)
{
    static const ph_key_part parts[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C, PH_PART_H};
    ph_points **const sets[] = {&key->a, &key->b, &key->c, &key->h};
    const ph_buffer *inputs = &c->arrays[PH_PART_INPUTS].points;
    *key = (ph_proving_key){.verifying = {.backend = backend,
                                          .alpha = c->constants.alpha_g1,
                                          .beta = c->constants.beta_g2,
                                          .gamma = c->constants.gamma_g2,
                                          .delta = c->constants.delta_g2,
                                          .public_count = 1},
                            .qap = c->qap};
    PH_TRY(ph_buffer_create(&key->verifying.inputs, inputs->size, 1, &job->error));
    memcpy(key->verifying.inputs.data, inputs->data, inputs->size);
    PH_TRY(ph_verifying_key_prepare(&key->verifying, job));
    for (size_t i = 0; i < PH_LENGTH(parts); i++) {
        const chain_array *array = &c->arrays[parts[i]];
        PH_TRY(backend->ops->points_open(backend, sets[i], ph_key_part_group(parts[i]),
                                         (ph_point_source){read_points, array, array->count, NULL},
                                         job));
    }
    return PH_OK;
}

ph_status chain_open_key(ph_proving_key *key, const chain *c, const ph_backend *backend,
                         ph_job *job)
{
    const ph_status status = open_key(key, c, backend, job);
    if (status != PH_OK)
        ph_proving_key_free(key);
    return status;
}

typedef struct {
    const chain *c;
    const ph_rows *rows;
} filling;

static ph_scalar plain_side(const chain *c, size_t side, uint64_t row)
{
    const ph_scalar *witness = c->witness.data;
    if (row >= c->steps)
        return side == 0 && row - c->steps < FIRST_X ? witness[row - c->steps] : (ph_scalar){{0}};
    ph_scalar value = witness[side == 2 ? result_wire(c, row) : FIRST_X + row];
    if (side == 1)
        c->curve->fr->add(&value, &value, &(ph_scalar){{row + 1}});
    return value;
}

static ph_status fill_some(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const filling *f = context;
    const uint64_t end = ph_min((index + 1) * ROWS_PER_TASK, f->rows->count);
    for (size_t side = 0; side < 3; side++) {
        for (uint64_t i = index * ROWS_PER_TASK; f->rows->side[side] && i < end; i++) {
            const ph_scalar value = plain_side(f->c, side, f->rows->first + i);
            f->c->curve->fr->to_montgomery(&f->rows->side[side][i], &value);
        }
    }
    return PH_OK;
}

static ph_status fill(const void *data, const ph_rows *rows, ph_job *job)
{
    return ph_job_run(job, ph_divide_up(rows->count, ROWS_PER_TASK), fill_some,
                      &(filling){data, rows});
}

ph_status chain_prove(ph_proof *proof, const chain *c, const ph_proving_key *key, bool is_blinded,
                      ph_job *job)
{
    const bool has_c = c->qap.h_basis == PH_H_COEFFICIENTS;
    const ph_row_source rows = {.fill = fill, .data = c, .has_c = has_c, .can_seek = has_c};
    memset(proof, 0, sizeof *proof);
    const ph_status status = (is_blinded ? ph_groth16_prove : ph_groth16_prove_unblinded)(
        proof, key, ph_scalars_dense(c->witness.data, wire_count(c)), &rows, job);
    ph_job_phase(job, NULL);
    return status;
}
