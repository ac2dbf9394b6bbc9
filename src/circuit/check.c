#include "circuit/check.h"

#include "base/text.h"

enum { BLOCK_ROWS = 256 };

typedef struct {
    const ph_assignment *assignment;
    ph_density wide; /* Which wires are in the side table, and so where. */
    ph_mont_scalar stored[3][BLOCK_ROWS];
} checker;

/* Null if the wire is stored as a bit. */
static const ph_scalar *wide_value(const checker *c, uint32_t wire)
{
    if (c->assignment->size.copies)
        return ph_dense_wire(&c->assignment->dense, wire);
    if (!ph_words_bit(c->wide.mask, wire))
        return NULL;
    const uint64_t earlier = c->wide.mask[wire / 64] & (ph_power_of_two(wire % 64) - 1);
    const uint64_t place =
        ((const uint64_t *)c->wide.ranks.data)[wire / 64] + (uint64_t)__builtin_popcountll(earlier);
    return &c->assignment->witness.wide_values[place];
}

static ph_mont_scalar sum_terms(const checker *c, const ph_terms *terms)
{
    const ph_scalar_field *field = c->assignment->field;
    ph_scalar sum = {{0}};
    for (size_t i = 0; i < terms->count; i++) {
        const uint32_t wire = ph_term_wire(terms, i);
        ph_scalar term = ph_term_coefficient(terms, i);
        const ph_scalar *wide = wide_value(c, wire);
        if (wide) {
            ph_mont_scalar coefficient;
            field->to_montgomery(&coefficient, &term);
            field->mixed_mul(&term, wide, &coefficient);
        } else if (!ph_words_bit(c->assignment->witness.bits, wire)) {
            continue;
        }
        field->add(&sum, &sum, &term);
    }
    ph_mont_scalar converted;
    field->to_montgomery(&converted, &sum);
    return converted;
}

static ph_status check_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    checker *c = context;
    if (row % BLOCK_ROWS == 0)
        ph_assignment_read_rows(c->assignment,
                                (ph_mont_scalar *const[]){c->stored[0], c->stored[1], c->stored[2]},
                                row, ph_min(BLOCK_ROWS, c->assignment->size.rows - row));
    ph_mont_scalar sums[3];
    for (size_t i = 0; i < 3; i++) {
        sums[i] = sum_terms(c, &sides[i]);
        if (!ph_mont_equal(&sums[i], &c->stored[i][row % BLOCK_ROWS]))
            return ph_fail(error, PH_INVALID, "the stored %c of row %s is not the sum of its terms",
                           "abc"[i], PH_COUNT(row));
    }
    c->assignment->field->mont_mul(&sums[0], &sums[0], &sums[1]);
    if (!ph_mont_equal(&sums[0], &sums[2]))
        return ph_fail(error, PH_INVALID, "row %s does not hold", PH_COUNT(row));
    return PH_OK;
}

ph_status ph_circuit_check(const ph_circuit *circuit, const ph_assignment *assignment, ph_job *job)
{
    const ph_bit_values *witness = &assignment->witness;
    ph_buffer mask;
    PH_TRY(ph_buffer_create(&mask, witness->count / 64 + 2, sizeof(uint64_t), &job->error));
    for (size_t i = 0; i < witness->wide_count; i++)
        ph_append_bits(mask.data, witness->wide_indices[i], 1);
    checker c = {.assignment = assignment};
    ph_status status = ph_density_create(&c.wide, mask.data, witness->count, &job->error);
    const ph_constraint_source source = ph_circuit_constraints(circuit);
    if (status == PH_OK)
        status = source.visit(source.data, check_row, &c, job);
    ph_density_free(&c.wide);
    ph_buffer_free(&mask);
    explicit_bzero(&c, sizeof c);
    return status;
}
