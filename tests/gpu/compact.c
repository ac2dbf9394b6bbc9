/* Compact rows, compact witnesses and plain points give on a device what they give on the CPU. */
#include "circuit/circuit.h"
#include "circuit/number.h"
#include "gpu/operations.h"

/* At the rig's small budget. */
enum { CHUNK = 256 };

static void compact_rows_expand_to_the_same_quotient(void **state)
{
    static const quotient_recipe RECIPES[] = {
        {13, PH_H_COEFFICIENTS, 8001, 50, false},
        {7, PH_H_COEFFICIENTS, 128, 1, false},
        {7, PH_H_COSET_VALUES, 65, 0, false},
        {9, PH_H_COEFFICIENTS, 500, 9, true},
    };
    for (size_t i = 0; i < PH_LENGTH(RECIPES); i++)
        assert_true(quotients_agree(*state, RECIPES[i]));
}

static void unpack_powers(ph_builder *builder, const void *data)
{
    (void)data;
    ph_number power = ph_new_number(builder, &(ph_scalar){{3, 1, 2, 3}});
    for (unsigned i = 0; i < 3; i++) {
        ph_boolean bits[PH_MOST_FIELD_BITS];
        power = ph_product(builder, &power, &power);
        ph_unpack(builder, bits, &power);
        ph_publish_number(builder, &power);
    }
}

static void an_assignments_rows_are_compact_and_include_its_inputs(void **state)
{
    subject *s = *state;
    ph_circuit circuit = {.field = s->curve->fr, .build = unpack_powers};
    ph_assignment assignment;
    assert_ok(ph_circuit_count(&circuit, &s->job));
    assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
    const ph_row_source rows = ph_assignment_rows(&assignment);
    assert_in_range(rows.compact.wide_count, 1, rows.compact.count / 10);
    assert_true(quotients_agree_on(s, &rows, ph_qap_bellperson(s->curve, 10), false));
    ph_assignment_free(&assignment);
}

static void plain_points_are_converted(void **state)
{
    for (size_t witnesses = 0; witnesses <= 2; witnesses += 2)
        assert_true(sums_agree(
            *state, (sum_recipe){3 * CHUNK, witnesses, often_infinity, 40, 2, .is_plain = true}));
}

static void any_number_of_witnesses(void **state)
{
    static const size_t COUNTS[] = {1, 10, 17, 64, 70};
    for (size_t i = 0; i < PH_LENGTH(COUNTS); i++)
        assert_true(sums_agree(*state, (sum_recipe){1500, COUNTS[i], varied_points, 30,
                                                    i % 2 ? 3 : 0, 70, .has_few_digits = true}));
}

static void more_wide_wires_than_a_chunk_holds(void **state)
{
    assert_true(
        sums_agree(*state, (sum_recipe){3 * CHUNK + 5, 2, clashing_points, 1, .first_wire = 3}));
    assert_true(sums_agree(*state, (sum_recipe){8 * CHUNK, 2, varied_points, 3, .kept_one_in = 5}));
}

static void the_edges_of_records_and_chunks(void **state)
{
    static const size_t WIRES[] = {1, 32, 33, CHUNK, CHUNK + 1, 2 * CHUNK + 31};
    for (unsigned i = 0; i < PH_LENGTH(WIRES); i++) {
        sum_recipe from = {WIRES[i], 3, varied_points, 9, .has_few_digits = true};
        from.first_wire = i % 2 ? 31 : WIRES[i] * (i == 2);
        assert_true(sums_agree(*state, from));
        from.kept_one_in = 1 + i * i * i * i;
        assert_true(sums_agree(*state, from));
    }
}

int main(void)
{
    const struct CMUnitTest on_curves[] = {
        cmocka_unit_test(compact_rows_expand_to_the_same_quotient)};
    const struct CMUnitTest in_groups[] = {cmocka_unit_test(plain_points_are_converted)};
    const struct CMUnitTest once[] = {
        cmocka_unit_test(an_assignments_rows_are_compact_and_include_its_inputs),
        cmocka_unit_test(any_number_of_witnesses),
        cmocka_unit_test(more_wide_wires_than_a_chunk_holds),
        cmocka_unit_test(the_edges_of_records_and_chunks)};
    if (!rig_can_run())
        return SKIPPED;
    return RUN_ON(ON_FASTEST, on_curves) + RUN_ON(ON_FASTEST | ON_BOTH_GROUPS, in_groups) +
               RUN_ON(ON_FASTEST | ON_BLS12_381, once) !=
           0;
}
