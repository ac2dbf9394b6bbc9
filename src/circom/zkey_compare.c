/* Both files' matrices are multiplied by one random vector, so the order of their terms does not
 * matter. */
#include "circom/zkey_compare.h"

#include "circom/zkey_rows.h"

#include <sodium.h>

typedef struct {
    const ph_zkey *zkey;
    const ph_r1cs *r1cs;
    const ph_scalar_field *field;
    ph_scalar *vector;
    ph_rows rows;
} comparison;

#define refuse(c, error, ...)                                                                      \
    (ph_error_set((error), __VA_ARGS__),                                                           \
     ph_error_prefix((error), "%s was not made from %s: ", (c)->zkey->file.input->name,            \
                     (c)->r1cs->constraints.input->name),                                          \
     PH_INVALID)

static ph_status compare_count(const comparison *c, const char *name, uint64_t in_key,
                               uint64_t in_circuit, ph_error *error)
{
    return in_key == in_circuit ? PH_OK
                                : refuse(c, error, "the key's %s is %s, and the circuit's %s", name,
                                         PH_COUNT(in_key), PH_COUNT(in_circuit));
}

static ph_status compare_shapes(const comparison *c, const ph_constraint_source *source,
                                ph_error *error)
{
    const ph_zkey_shape *shape = &c->zkey->file.shape;
    if (shape->curve != c->r1cs->curve)
        return refuse(c, error, "the key is for the curve %s, and the circuit for %s",
                      ph_curves_portable[shape->curve].name,
                      ph_curves_portable[c->r1cs->curve].name);
    PH_TRY(compare_count(c, "number of wires", shape->wire_count, source->wire_count, error));
    PH_TRY(compare_count(c, "number of public signals", shape->public_count, source->public_count,
                         error));
    return compare_count(c, "domain size", shape->domain_size,
                         ph_power_of_two(ph_constraints_log_domain(source)), error);
}

/* The key's coefficients are the circuit's times R^2. */
static ph_status compare_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    const comparison *c = context;
    for (size_t side = 0; side < 2; side++) {
        ph_mont_scalar sum;
        c->field->dot_var(&sum, &sides[side], c->vector);
        for (int i = 0; i < 2; i++) {
            const ph_scalar scaled = ph_mont_times_radix(&sum);
            c->field->to_montgomery(&sum, &scaled);
        }
        if (!ph_mont_equal(&sum, &c->rows.side[side][row]))
            return refuse(c, error, "constraint %zu is the first to differ, counting from 0",
                          (size_t)row);
    }
    return PH_OK;
}

/* After the constraints, A has a row for the constant and for each public wire. */
static ph_status compare_last_rows(const comparison *c, const ph_constraint_source *source,
                                   ph_error *error)
{
    for (uint64_t row = source->constraint_count; row < c->rows.count; row++) {
        const uint64_t wire = row - source->constraint_count;
        ph_mont_scalar a = {{0}};
        if (wire <= source->public_count)
            c->field->to_montgomery(&a, &c->vector[wire]);
        if (!ph_mont_equal(&a, &c->rows.side[0][row]) ||
            !ph_mont_equal(&(ph_mont_scalar){{0}}, &c->rows.side[1][row]))
            return refuse(c, error, "the key has more constraints than the circuit's %s",
                          PH_COUNT(source->constraint_count));
    }
    return PH_OK;
}

static ph_status compare_rows(comparison *c, const ph_constraint_source *source, ph_job *job)
{
    static const uint8_t SEED[randombytes_SEEDBYTES] = {0};
    randombytes_buf_deterministic(c->vector, source->wire_count * sizeof(ph_scalar), SEED);
    for (uint64_t i = 0; i < source->wire_count; i++)
        c->vector[i].word[PH_SCALAR_WORDS - 1] = 0;
    const ph_zkey_assignment assignment = {c->zkey, c->vector};
    const ph_row_source rows = ph_zkey_rows(&assignment);
    PH_TRY(rows.fill(rows.data, &c->rows, job));
    PH_TRY(source->visit(source->data, compare_row, c, job));
    return compare_last_rows(c, source, &job->error);
}

ph_status ph_zkey_compare(const ph_zkey *zkey, const ph_r1cs *r1cs, ph_job *job)
{
    const ph_constraint_source source = ph_r1cs_constraints(r1cs);
    comparison c = {zkey, r1cs, .field = zkey->key.verifying.backend->curve->fr};
    PH_TRY(compare_shapes(&c, &source, &job->error));
    const uint64_t size = zkey->file.shape.domain_size;
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, 2 * size + source.wire_count, sizeof(ph_scalar), &job->error));
    ph_mont_scalar *sides = memory.data;
    c.rows = (ph_rows){.side = {sides, sides + size}, .count = size};
    c.vector = (ph_scalar *)memory.data + 2 * size;
    const ph_status status = compare_rows(&c, &source, job);
    ph_buffer_free(&memory);
    return status;
}
