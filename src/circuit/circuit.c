#include "circuit/circuit.h"

#include "base/text.h"
#include "circuit/packed.h"
#include "circuit/repeated.h"
#include "circuit/template.h"

#include <assert.h>

static bool has_counted_size(const ph_builder *builder)
{
    const ph_circuit_size *used = &builder->used;
    const ph_circuit_size *size = &builder->size;
    return used->inputs == size->inputs && used->private_wires == size->private_wires &&
           used->rows == size->rows && used->wide_wires == size->wide_wires;
}

/* The builder comes with its mode, and what that mode needs. */
static ph_status run(ph_builder *builder, const ph_circuit *circuit, ph_job *job)
{
    /* Every pass but the count needs the size that the count found. */
    assert(builder->mode == PH_COUNTING || circuit->size.inputs >= 1);
    assert((builder->mode == PH_EVALUATING) == (builder->assignment != NULL));
    assert((builder->mode == PH_RECORDING) == (builder->visitor != NULL));
    builder->field = circuit->field;
    builder->field_bits = ph_scalar_bit_length_var(&circuit->field->modulus);
    builder->job = job;
    builder->size = builder->mode == PH_COUNTING ? (ph_circuit_size){.inputs = 1} : circuit->size;
    builder->may_replay = !circuit->skips_templates;
    ph_allocate_input(builder, &circuit->field->one);
    circuit->build(builder, circuit->data);
    ph_packed_flush(builder);
    if (builder->mode != PH_COUNTING && !has_counted_size(builder))
        ph_builder_fail(builder, PH_BAD_ARGUMENT, "the circuit has shrunk since it was counted");
    ph_templates_free(builder);
    for (size_t i = 0; i < PH_SIDE_COUNT; i++) {
        if (builder->sides[i].term_count > 0)
            ph_builder_fail(builder, PH_BAD_ARGUMENT, "the circuit ends with terms in no row");
        ph_buffer_free(&builder->sides[i].terms);
    }
    explicit_bzero(builder->sides, sizeof builder->sides);
    return builder->status == PH_OK ? ph_job_poll(job) : builder->status;
}

ph_status ph_circuit_count(ph_circuit *circuit, ph_job *job)
{
    ph_builder builder = {.mode = PH_COUNTING};
    PH_TRY(run(&builder, circuit, job));
    const uint64_t copies = circuit->repetition.count;
    circuit->size = copies ? ph_size_of_copies(&builder.used, copies) : builder.used;
    if (ph_wire_count(&circuit->size) > UINT32_MAX)
        return ph_fail(&job->error, PH_BAD_INPUT, "the circuit has %s wires, and may have %s",
                       PH_COUNT(ph_wire_count(&circuit->size)), PH_COUNT(UINT32_MAX));
    return PH_OK;
}

ph_status ph_circuit_visit_rows(const ph_circuit *circuit, uint64_t first, uint64_t end,
                                ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    ph_job_expect(job, (end - first) / PH_ROWS_PER_STEP);
    ph_builder builder = {.mode = PH_RECORDING,
                          .visitor = visitor,
                          .visitor_context = context,
                          .first_row = first,
                          .end_row = end};
    return run(&builder, circuit, job);
}

static ph_status visit(const void *data, ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    const ph_circuit *circuit = data;
    return circuit->size.copies
               ? ph_repeated_visit(circuit, visitor, context, job)
               : ph_circuit_visit_rows(circuit, 0, circuit->size.rows, visitor, context, job);
}

ph_constraint_source ph_circuit_constraints(const ph_circuit *circuit)
{
    const ph_circuit_size *size = &circuit->size;
    return (ph_constraint_source){.wire_count = ph_wire_count(size),
                                  .public_count = size->inputs - 1,
                                  .constraint_count = size->rows,
                                  .visit = visit,
                                  .data = circuit};
}

static ph_status evaluate(ph_assignment *assignment, const ph_circuit *circuit, ph_job *job)
{
    ph_builder builder = {.mode = PH_EVALUATING, .assignment = assignment};
    ph_mont_scalar *powers = builder.powers_of_two;
    powers[0] = circuit->field->one;
    for (size_t i = 1; i < PH_MOST_FIELD_BITS; i++)
        circuit->field->mont_add(&powers[i], &powers[i - 1], &powers[i - 1]);
    PH_TRY(run(&builder, circuit, job));
    assignment->size.wide_rows = builder.used.wide_rows;
    if (builder.is_unsatisfied)
        return ph_fail(&job->error, PH_INVALID, "row %s is the first to fail, counting from 0",
                       PH_COUNT(builder.unsatisfied_row));
    return PH_OK;
}

ph_status ph_circuit_evaluate(ph_assignment *assignment, const ph_circuit *circuit, ph_job *job)
{
    if (circuit->size.copies)
        return ph_repeated_evaluate(assignment, circuit, job);
    PH_TRY(ph_assignment_create(assignment, circuit->field, &circuit->size, &job->error));
    const ph_status status = evaluate(assignment, circuit, job);
    if (status != PH_OK)
        ph_assignment_free(assignment);
    return status;
}

static void mark(uint64_t *mask, uint64_t wire)
{
    mask[wire / 64] |= ph_power_of_two(wire % 64);
}

static ph_status mark_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)row, (void)error;
    uint64_t *const *masks = context;
    for (size_t side = PH_A; side <= PH_B; side++) {
        for (size_t i = 0; i < sides[side].count; i++)
            mark(masks[side], ph_term_wire(&sides[side], i));
    }
    return PH_OK;
}

static ph_status mark_wires(ph_circuit_density *density, const ph_circuit *circuit, ph_job *job)
{
    const uint64_t wires = ph_wire_count(&circuit->size);
    ph_builder builder = {.mode = PH_RECORDING, .visitor = mark_row, .end_row = circuit->size.rows};
    builder.visitor_context = builder.density;
    for (size_t side = PH_A; side <= PH_B; side++) {
        PH_TRY(
            ph_buffer_create(&density->masks[side], wires / 64 + 2, sizeof(uint64_t), &job->error));
        builder.density[side] = density->masks[side].data;
    }
    PH_TRY(circuit->size.copies ? ph_repeated_mark_wires(builder.density, circuit, job)
                                : run(&builder, circuit, job));
    for (uint64_t wire = 0; wire < circuit->size.inputs; wire++)
        mark(builder.density[PH_A], wire);
    for (size_t side = PH_A; side <= PH_B; side++)
        PH_TRY(ph_density_create(&density->of[side], builder.density[side], wires, &job->error));
    return PH_OK;
}

ph_status ph_circuit_mark_wires(ph_circuit_density *density, const ph_circuit *circuit, ph_job *job)
{
    *density = (ph_circuit_density){0};
    const ph_status status = mark_wires(density, circuit, job);
    if (status != PH_OK)
        ph_circuit_density_free(density);
    return status;
}

void ph_circuit_density_free(ph_circuit_density *density)
{
    for (size_t side = PH_A; side <= PH_B; side++) {
        ph_density_free(&density->of[side]);
        ph_buffer_free(&density->masks[side]);
    }
}
