#include "circuit/combination.h"

#include "circuit/terms.h"

#include <assert.h>

static const ph_scalar PLAIN_ONE = {{1}};

/* Terms in A, B and C belong to the next row. The packed sides gather theirs for a later one.
 * Terms after the last row are kept too, so that the circuit is refused for them. */
static bool needs_terms(const ph_builder *builder, const ph_combination *side)
{
    return side >= &builder->sides[PH_PACKED_LEFT] || ph_visits_next_rows(builder, 1) ||
           builder->used.rows == builder->size.rows;
}

/* The wire has been allocated, as an input or as a private wire. */
static void record_term(ph_builder *builder, ph_combination *side, uint32_t wire,
                        const ph_scalar *coefficient, bool is_negative)
{
    assert(builder->mode != PH_RECORDING || wire < builder->used.inputs ||
           (wire >= builder->size.inputs && wire < ph_next_wire(builder)));
    assert(ph_scalar_is_reduced_var(builder->field, coefficient));
    if (!needs_terms(builder, side))
        return;
    const size_t offset = side->term_count * PH_TERM_BYTES;
    if (offset + PH_TERM_BYTES > side->terms.size)
        ph_builder_note(
            builder, ph_buffer_reserve(&side->terms, offset + PH_TERM_BYTES, &builder->job->error));
    if (builder->mode != PH_RECORDING)
        return;
    ph_scalar signed_coefficient = *coefficient;
    if (is_negative)
        builder->field->sub(&signed_coefficient, &(ph_scalar){{0}}, coefficient);
    ph_term_store((uint8_t *)side->terms.data + offset, wire, &signed_coefficient);
    side->term_count++;
}

static void record_boolean(ph_builder *builder, ph_combination *side, ph_boolean term,
                           unsigned power, bool is_negative)
{
    if (term.wire == PH_WIRE_ONE && term.is_negated)
        return;
    ph_scalar coefficient = {{0}};
    coefficient.word[power / 64] = ph_power_of_two(power % 64);
    if (term.is_negated)
        record_term(builder, side, PH_WIRE_ONE, &coefficient, is_negative);
    record_term(builder, side, term.wire, &coefficient, is_negative != term.is_negated);
}

/* A side's first wide term is copied, so that the side never needs clearing. */
static void add_wide(const ph_builder *builder, ph_combination *side, const ph_mont_scalar *value,
                     bool is_negative)
{
    const bool is_first = !side->is_wide;
    side->is_wide = true;
    if (!ph_has_values(builder))
        return;
    if (is_first)
        side->wide = is_negative ? (ph_mont_scalar){{0}} : *value;
    if (is_negative)
        builder->field->mont_sub(&side->wide, &side->wide, value);
    else if (!is_first)
        builder->field->mont_add(&side->wide, &side->wide, value);
}

void ph_add_boolean(ph_builder *builder, ph_side side, ph_boolean term, unsigned power)
{
    assert(power < builder->field_bits);
    assert(!ph_has_values(builder) || term.wire != PH_WIRE_ONE || term.value != term.is_negated);
    static const ph_mont_scalar zero;
    ph_combination *target = &builder->sides[side];
    if (builder->mode == PH_RECORDING)
        record_boolean(builder, target, term, power, false);
    else if (power <= 1)
        target->small += term.value << power;
    else
        add_wide(builder, target, term.value ? &builder->powers_of_two[power] : &zero, false);
}

void ph_subtract_boolean(ph_builder *builder, ph_side side, ph_boolean term)
{
    if (builder->mode == PH_RECORDING)
        record_boolean(builder, &builder->sides[side], term, 0, true);
    else
        builder->sides[side].small -= term.value;
}

static void include_number(ph_builder *builder, ph_side side, const ph_number *term,
                           bool is_negative)
{
    if (builder->mode == PH_RECORDING)
        record_term(builder, &builder->sides[side], term->wire, &PLAIN_ONE, is_negative);
    else
        add_wide(builder, &builder->sides[side], &term->value, is_negative);
}

void ph_add_number(ph_builder *builder, ph_side side, const ph_number *term)
{
    include_number(builder, side, term, false);
}

void ph_subtract_number(ph_builder *builder, ph_side side, const ph_number *term)
{
    include_number(builder, side, term, true);
}

static void include_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant,
                             bool is_negative)
{
    if (builder->mode == PH_RECORDING) {
        ph_scalar plain;
        builder->field->from_montgomery(&plain, constant);
        record_term(builder, &builder->sides[side], PH_WIRE_ONE, &plain, is_negative);
    } else {
        add_wide(builder, &builder->sides[side], constant, is_negative);
    }
}

void ph_add_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant)
{
    include_constant(builder, side, constant, false);
}

void ph_subtract_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant)
{
    include_constant(builder, side, constant, true);
}

void ph_add_known(ph_builder *builder, ph_side side, const ph_known_terms *terms)
{
    if (builder->mode != PH_RECORDING)
        add_wide(builder, &builder->sides[side], terms->sum, false);
    else if (!needs_terms(builder, &builder->sides[side]))
        return;
    for (size_t i = 0; i < terms->count && builder->mode == PH_RECORDING; i++)
        record_term(builder, &builder->sides[side], terms->wires[i], &terms->coefficients[i],
                    false);
}

static void visit_row(ph_builder *builder, ph_combination *const sides[3])
{
    ph_terms terms[3];
    for (size_t i = 0; i < 3; i++)
        terms[i] = ph_terms_normalize(sides[i]->terms.data, sides[i]->term_count, builder->field);
    const uint64_t row = builder->used.rows;
    ph_builder_note(builder,
                    builder->visitor(builder->visitor_context, row, terms, &builder->job->error));
}

static ph_mont_scalar value_of(const ph_scalar_field *field, const ph_combination *side)
{
    ph_mont_scalar value = side->is_wide ? side->wide : (ph_mont_scalar){{0}};
    if (side->small != 0) {
        const uint64_t size = (uint64_t)__builtin_llabs(side->small);
        const ph_mont_scalar part = size == 1 ? field->one : ph_mont_from_u64(field, size);
        (side->small < 0 ? field->mont_sub : field->mont_add)(&value, &value, &part);
    }
    return value;
}

/* These two return whether the row holds. */
static bool evaluate_wide_row(ph_builder *builder, ph_combination *const sides[3])
{
    ph_mont_scalar values[3];
    for (size_t i = 0; i < 3; i++)
        values[i] = value_of(builder->field, sides[i]);
    ph_store_wide_row(builder, values);
    builder->field->mont_mul(&values[0], &values[0], &values[1]);
    return ph_mont_equal(&values[0], &values[2]);
}

static bool evaluate_small_row(ph_builder *builder, ph_combination *const sides[3])
{
    assert(builder->used.rows < builder->size.rows);
    ph_row_group *group =
        (ph_row_group *)builder->assignment->groups.data + builder->used.rows / PH_GROUP_ROWS;
    const unsigned shift = builder->used.rows % PH_GROUP_ROWS;
    for (size_t i = 0; i < 3; i++) {
        const uint64_t bits = (uint64_t)sides[i]->small;
        group->side[i].low |= (bits & 1) << shift;
        group->side[i].high |= (bits >> 1 & 1) << shift;
    }
    return sides[0]->small * sides[1]->small == sides[2]->small;
}

static bool is_small(const ph_combination *side)
{
    return !side->is_wide && side->small >= -1 && side->small <= 2;
}

void ph_enforce_sides(ph_builder *builder, ph_side a, ph_side c)
{
    assert(a != c && a != PH_B && c != PH_B);
    ph_combination *const sides[3] = {&builder->sides[a], &builder->sides[PH_B],
                                      &builder->sides[c]};
    const bool is_wide = !is_small(sides[0]) || !is_small(sides[1]) || !is_small(sides[2]);
    ph_builder_need(builder, (ph_circuit_size){.rows = 1});
    const bool is_visited = builder->mode == PH_RECORDING && ph_visits_next_rows(builder, 1);
    if (is_visited) {
        visit_row(builder, sides);
    } else if (builder->mode == PH_EVALUATING) {
        const bool holds = (is_wide ? evaluate_wide_row : evaluate_small_row)(builder, sides);
        if (!holds && !builder->is_unsatisfied)
            builder->unsatisfied_row = builder->used.rows;
        builder->is_unsatisfied |= !holds;
    }
    builder->used.wide_rows += is_wide;
    if (++builder->used.rows % PH_ROWS_PER_STEP == 0 && builder->mode == PH_RECORDING)
        ph_builder_note(builder, ph_job_advance(builder->job, is_visited));
    for (size_t i = 0; i < 3; i++) {
        sides[i]->small = 0;
        sides[i]->is_wide = false;
        sides[i]->term_count = 0;
    }
    assert(builder->sides[PH_A].term_count == 0 && builder->sides[PH_C].term_count == 0);
}
