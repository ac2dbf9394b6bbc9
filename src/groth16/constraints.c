#include "groth16/constraints.h"

typedef struct {
    const ph_scalar_field *field;
    const ph_scalar *witness;
    ph_mont_scalar unit; /* What dot_var gives for a sum of 1. */
    uint64_t row;
} checker;

unsigned ph_constraints_log_domain(const ph_constraint_source *source)
{
    return ph_bit_length(ph_max(source->constraint_count + source->public_count, 1));
}

uint64_t ph_constraints_piece_count(const ph_constraint_source *source)
{
    return source->pieces.visit ? source->pieces.count : 1;
}

ph_status ph_constraints_visit_piece(const ph_constraint_source *source, uint64_t index,
                                     ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    const ph_constraint_pieces *pieces = &source->pieces;
    return pieces->visit ? pieces->visit(pieces, index, visitor, context, job)
                         : source->visit(source->data, visitor, context, job);
}

static ph_status check_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    checker *check = context;
    const ph_scalar_field *field = check->field;
    ph_mont_scalar sums[3];
    for (size_t i = 0; i < 3; i++)
        field->dot_var(&sums[i], &sides[i], check->witness);
    /* Each sum is the true one times the unit, so this puts its square on both sides. */
    field->mont_mul(&sums[0], &sums[0], &sums[1]);
    field->mont_mul(&sums[2], &sums[2], &check->unit);
    check->row = row;
    return ph_mont_equal(&sums[0], &sums[2]) ? PH_OK
                                             : ph_fail(error, PH_INVALID, "a constraint fails");
}

ph_status ph_constraints_check(uint64_t *failed_row, const ph_constraint_source *source,
                               const ph_scalar_field *field, const ph_scalar *witness, ph_job *job)
{
    static const uint8_t once_wire_0[PH_TERM_BYTES] = {[sizeof(uint32_t)] = 1};
    checker check = {.field = field, .witness = witness};
    field->dot_var(&check.unit, &(ph_terms){once_wire_0, PH_TERM_BYTES, 1}, &(ph_scalar){{1}});
    const ph_status status = source->visit(source->data, check_row, &check, job);
    *failed_row = check.row;
    return status;
}
