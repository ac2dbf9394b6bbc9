#include "circuit/evaluation.h"
#include "circuit/gadget_circuits.h"
#include "circuit/number.h"

/* count * 1 = count, from bits alone, for counts on both sides of what two bits hold. */
static void sums_of_bits(ph_builder *builder, const void *data)
{
    (void)data;
    const ph_boolean one = ph_new_boolean(builder, ph_has_values(builder));
    for (int count = -4; count <= 5; count++) {
        for (int i = 0; i < __builtin_abs(count); i++) {
            for (ph_side side = PH_A; side <= PH_C; side += PH_C) {
                if (count < 0)
                    ph_subtract_boolean(builder, side, one);
                else
                    ph_add_boolean(builder, side, one, 0);
            }
        }
        ph_enforce_equal_sides(builder, PH_A, PH_C);
    }
}

static void rows_that_turn_out_wide_go_to_the_side_table(void **state)
{
    const ph_circuit circuit = counted(*state, sums_of_bits, NULL);
    assert_int_equal(circuit.size.wide_rows, 0);
    ph_assignment assignment = checked_assignment(*state, &circuit);
    assert_int_equal(assignment.size.wide_rows, 6);
    ph_assignment_free(&assignment);
}

/* Row 2 says that two bits are equal, and row 3 that two numbers are. */
static void two_equalities(ph_builder *builder, const void *data)
{
    const uint64_t *values = data;
    ph_add_boolean(builder, PH_PACKED_LEFT, ph_new_boolean(builder, true), 0);
    ph_add_boolean(builder, PH_PACKED_RIGHT, ph_new_boolean(builder, values[0]), 0);
    ph_enforce_equal_sides(builder, PH_PACKED_LEFT, PH_PACKED_RIGHT);
    const ph_number x = ph_new_number(builder, &(ph_scalar){{1}});
    const ph_number y = ph_new_number(builder, &(ph_scalar){{values[1]}});
    ph_enforce_equal(builder, &x, &y);
}

static void the_first_row_to_fail_is_named(void **state)
{
    subject *s = *state;
    static const struct {
        uint64_t values[2];
        const char *row;
    } cases[] = {{{0, 1}, "row 2 "}, {{1, 0}, "row 3 "}, {{0, 0}, "row 2 "}};
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        const ph_circuit circuit = counted(s, two_equalities, cases[i].values);
        ph_assignment assignment;
        assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_INVALID);
        assert_mentions(s->job.error, cases[i].row);
        assert_zeroed(assignment);
    }
}

/* Each stored side is the sum of its terms here, so only their product shows the fault. */
static void the_check_notices_a_row_that_does_not_hold(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, two_equalities, (const uint64_t[]){1, 1});
    ph_assignment assignment = checked_assignment(s, &circuit);
    ((ph_scalar *)assignment.wide_values.data)[2].word[0] = 0;
    ph_wide_row *wide = assignment.wide_rows.data;
    memset(&wide->side[PH_C], 0, sizeof wide->side[PH_C]);
    assert_int_equal(ph_circuit_check(&circuit, &assignment, &s->job), PH_INVALID);
    assert_mentions(s->job.error, "row 3 does not hold");
    ph_assignment_free(&assignment);
}

static void the_check_notices_any_stored_value_changed(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, two_equalities, (const uint64_t[]){1, 1});
    ph_assignment assignment = checked_assignment(s, &circuit);
    ph_row_group *group = assignment.groups.data;
    ph_wide_row *wide = assignment.wide_rows.data;
    uint64_t *const places[] = {assignment.bits.data, &group->side[PH_B].low,
                                &group->side[PH_C].high, wide->side[PH_A].word,
                                ((ph_scalar *)assignment.wide_values.data)[2].word};
    for (size_t i = 0; i < PH_LENGTH(places); i++) {
        *places[i] ^= 2;
        assert_int_equal(ph_circuit_check(&circuit, &assignment, &s->job), PH_INVALID);
        assert_mentions(s->job.error, "is not the sum of its terms");
        *places[i] ^= 2;
    }
    ph_assignment_free(&assignment);
}

static void several_of_each(ph_builder *builder, const void *data)
{
    const unsigned *counts = data;
    for (unsigned i = 0; i < counts[0]; i++)
        ph_new_boolean(builder, true);
    for (unsigned i = 0; i < counts[1]; i++)
        ph_allocate_number(builder, &builder->field->one);
    for (unsigned i = 0; i < counts[2]; i++)
        ph_allocate_input(builder, &builder->field->one);
}

static void a_circuit_that_changes_after_its_count_is_refused(void **state)
{
    subject *s = *state;
    for (size_t i = 0; i < 6; i++) {
        unsigned counts[3] = {5, 5, 5};
        const ph_circuit circuit = counted(s, several_of_each, counts);
        counts[i / 2] = i % 2 ? 1000 : 4;
        ph_assignment assignment;
        assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_BAD_ARGUMENT);
        assert_mentions(s->job.error, i % 2 ? "has grown" : "has shrunk");
        assert_zeroed(assignment);
    }
}

/* Wire 1 cancels in A, and wire 2 is in B. */
static void cancelling_terms(ph_builder *builder, const void *data)
{
    (void)data;
    const ph_boolean x = ph_allocate_bit(builder, true);
    ph_add_boolean(builder, PH_A, x, 0);
    ph_add_boolean(builder, PH_A, ph_not(x), 0);
    ph_add_boolean(builder, PH_B, ph_allocate_bit(builder, true), 0);
    ph_add_boolean(builder, PH_C, x, 0);
    ph_enforce(builder);
}

static void a_wire_whose_terms_cancel_is_not_in_the_density(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, cancelling_terms, NULL);
    ph_circuit_density density;
    assert_ok(ph_circuit_mark_wires(&density, &circuit, &s->job));
    assert_int_equal(density.of[PH_A].mask[0], 1);
    assert_int_equal(density.of[PH_B].mask[0], 4);
    ph_circuit_density_free(&density);
}

static void unfinished_row(ph_builder *builder, const void *data)
{
    (void)data;
    ph_add_boolean(builder, PH_C, ph_new_boolean(builder, true), 0);
}

static void terms_left_in_no_row_are_refused(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, unfinished_row, NULL);
    const ph_constraint_source source = ph_circuit_constraints(&circuit);
    ph_digest digest;
    assert_int_equal(ph_constraints_digest(&digest, &source, &s->job), PH_BAD_ARGUMENT);
    assert_mentions(s->job.error, "terms in no row");
}

static void recording_can_be_cancelled(void **state)
{
    subject *s = *state;
    const ph_circuit circuit = counted(s, several_of_each, (const unsigned[]){200000, 0, 0});
    const ph_constraint_source source = ph_circuit_constraints(&circuit);
    unsigned polls_left = 1;
    cancel_after(s, &polls_left);
    ph_digest digest;
    assert_int_equal(ph_constraints_digest(&digest, &source, &s->job), PH_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_that_turn_out_wide_go_to_the_side_table),
        cmocka_unit_test(the_first_row_to_fail_is_named),
        cmocka_unit_test(the_check_notices_a_row_that_does_not_hold),
        cmocka_unit_test(the_check_notices_any_stored_value_changed),
        cmocka_unit_test(a_circuit_that_changes_after_its_count_is_refused),
        cmocka_unit_test(a_wire_whose_terms_cancel_is_not_in_the_density),
        cmocka_unit_test(terms_left_in_no_row_are_refused),
        cmocka_unit_test(recording_can_be_cancelled),
    };
    return RUN_ON(ON_FASTEST, tests) != 0;
}
