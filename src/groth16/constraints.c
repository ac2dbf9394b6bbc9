#include "groth16/constraints.h"

typedef struct {
    const ph_scalar_field *field;
    const ph_scalar *witness;
    uint64_t row;
} checker;

unsigned ph_constraints_log_domain(const ph_constraint_source *source)
{
    return ph_bit_length(ph_max(source->constraint_count + source->public_count, 1));
}

static ph_status check_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    checker *check = context;
    const ph_scalar_field *field = check->field;
    ph_scalar sums[3];
    for (size_t i = 0; i < 3; i++)
        field->dot_var(&sums[i], &sides[i], check->witness);
    /* Each sum is divided by R, so this leaves both sides divided by R^3. */
    field->mul(&sums[0], &sums[0], &sums[1]);
    field->from_montgomery(&sums[2], &sums[2]);
    field->from_montgomery(&sums[2], &sums[2]);
    check->row = row;
    return ph_scalar_equal(&sums[0], &sums[2]) ? PH_OK
                                               : ph_fail(error, PH_INVALID, "a constraint fails");
}

ph_status ph_constraints_check(uint64_t *failed_row, const ph_constraint_source *source,
                               const ph_scalar_field *field, const ph_scalar *witness, ph_job *job)
{
    checker check = {field, witness, 0};
    const ph_status status = source->visit(source->data, check_row, &check, job);
    *failed_row = check.row;
    return status;
}
