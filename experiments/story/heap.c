/* circuit/combination.h the usual way: each side of each row is a vector of terms, which is then
 * summed over a witness of field elements. */
#include "arm.h"
#include "circuit/combination.h"
#include "vector.h"

enum { TERMS_AHEAD = 4 };

static dense_values *values;
static vector sides[PH_SIDE_COUNT];
static uint64_t inputs_copied;
static uint64_t wires_copied;
static uint64_t wide_copied;

ph_status arm_synthesize(dense_values *dense, ph_assignment *compact, ph_circuit *circuit,
                         ph_job *job)
{
    values = dense;
    wires_copied = wide_copied = circuit->size.inputs;
    circuit->skips_templates = true;
    PH_TRY(dense_values_create(dense, &circuit->size, &job->error));
    return ph_circuit_evaluate(compact, circuit, job);
}

static void push(const ph_builder *builder, vector *target, uint32_t wire,
                 const ph_mont_scalar *coefficient, bool is_negative)
{
    if (!ph_has_values(builder))
        return;
    weighted_wire added = {wire, *coefficient};
    if (is_negative)
        builder->field->mont_sub(&added.coefficient, &(ph_mont_scalar){{0}}, coefficient);
    vector_push(target, added);
}

static void push_boolean(const ph_builder *builder, vector *target, ph_boolean x, unsigned power,
                         bool is_negative)
{
    if (x.wire == PH_WIRE_ONE && x.is_negated)
        return;
    if (x.is_negated)
        push(builder, target, PH_WIRE_ONE, &builder->powers_of_two[power], is_negative);
    push(builder, target, x.wire, &builder->powers_of_two[power], is_negative != x.is_negated);
}

/* The story's first step: the Boolean makes a combination of its own, or goes straight in. */
static void include_boolean(const ph_builder *builder, ph_side side, ph_boolean x, unsigned power,
                            bool is_negative)
{
    if (!USES_TEMPORARIES) {
        push_boolean(builder, &sides[side], x, power, is_negative);
        return;
    }
    vector temporary = {0};
    push_boolean(builder, &temporary, x, power, false);
    for (size_t i = 0; i < temporary.count; i++) {
        const weighted_wire *part = &vector_terms(&temporary)[i];
        push(builder, &sides[side], (uint32_t)part->wire, &part->coefficient, is_negative);
    }
    vector_release(&temporary);
}

void ph_add_boolean(ph_builder *builder, ph_side side, ph_boolean term, unsigned power)
{
    include_boolean(builder, side, term, power, false);
}

void ph_subtract_boolean(ph_builder *builder, ph_side side, ph_boolean term)
{
    include_boolean(builder, side, term, 0, true);
}

void ph_add_number(ph_builder *builder, ph_side side, const ph_number *term)
{
    push(builder, &sides[side], term->wire, &builder->field->one, false);
}

void ph_subtract_number(ph_builder *builder, ph_side side, const ph_number *term)
{
    push(builder, &sides[side], term->wire, &builder->field->one, true);
}

void ph_add_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant)
{
    push(builder, &sides[side], PH_WIRE_ONE, constant, false);
}

void ph_subtract_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant)
{
    push(builder, &sides[side], PH_WIRE_ONE, constant, true);
}

void ph_add_known(ph_builder *builder, ph_side side, const ph_known_terms *terms)
{
    for (size_t i = 0; i < terms->count && ph_has_values(builder); i++) {
        ph_mont_scalar coefficient;
        builder->field->to_montgomery(&coefficient, &terms->coefficients[i]);
        push(builder, &sides[side], terms->wires[i], &coefficient, false);
    }
}

/* Copies the wires that are new since the last row. */
static void update_witness(const ph_builder *builder)
{
    const ph_scalar_field *field = builder->field;
    const ph_bit_values *compact = &builder->assignment->witness;
    const ph_mont_scalar bits[2] = {{{0}}, field->one};
    ph_mont_scalar *witness = values->witness.data;
    for (; inputs_copied < builder->used.inputs; inputs_copied++)
        field->to_montgomery(&witness[inputs_copied], &compact->wide_values[inputs_copied]);
    for (; wires_copied < ph_next_wire(builder); wires_copied++) {
        if (wide_copied < compact->wide_count && compact->wide_indices[wide_copied] == wires_copied)
            field->to_montgomery(&witness[wires_copied], &compact->wide_values[wide_copied++]);
        else
            witness[wires_copied] = bits[ph_words_bit(compact->bits, wires_copied)];
    }
}

static void add_term(const ph_scalar_field *field, ph_mont_scalar *sum, vector *side, size_t index)
{
    const ph_mont_scalar *witness = values->witness.data;
    const weighted_wire *terms = vector_terms(side);
    if (USES_PREFETCH && index + TERMS_AHEAD < side->count)
        __builtin_prefetch(&witness[terms[index + TERMS_AHEAD].wire]);
    ph_mont_scalar product = witness[terms[index].wire];
    if (!ph_mont_equal(&terms[index].coefficient, &field->one))
        field->mont_mul(&product, &product, &terms[index].coefficient);
    field->mont_add(sum, sum, &product);
}

static void evaluate_row(const ph_builder *builder, vector *const row[3])
{
    update_witness(builder);
    ph_mont_scalar sums[3] = {0};
    const size_t shared = USES_INTERLEAVE ? ph_min(row[PH_A]->count, row[PH_B]->count) : 0;
    for (size_t i = 0; i < shared; i++) {
        add_term(builder->field, &sums[PH_A], row[PH_A], i);
        add_term(builder->field, &sums[PH_B], row[PH_B], i);
    }
    for (size_t side = 0; side < 3; side++) {
        for (size_t i = side == PH_C ? 0 : shared; i < row[side]->count; i++)
            add_term(builder->field, &sums[side], row[side], i);
        ((ph_mont_scalar *)values->rows[side].data)[builder->used.rows] = sums[side];
        vector_release(row[side]);
    }
}

void ph_enforce_sides(ph_builder *builder, ph_side a, ph_side c)
{
    if (ph_has_values(builder))
        evaluate_row(builder, (vector *const[]){&sides[a], &sides[PH_B], &sides[c]});
    builder->used.rows++;
}
