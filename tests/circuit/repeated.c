/* A repeated circuit, against the same circuit written out copy by copy with the gadgets. */
#include "circuit/evaluation.h"
#include "circuit/poseidon.h"

enum { COPIES = 21, DISTINCT = 19, SIBLINGS = 7 + 7 + 1 };

static const ph_tree TREE = {PH_POSEIDON_TREE, 7};

typedef struct {
    ph_scalar pair[2];
    ph_scalar root;
    uint64_t index;
    ph_scalar siblings[SIBLINGS];
} opening;

/* The hash of the pair is a leaf under the public root. */
static void build_one(ph_builder *builder, const void *data)
{
    const opening *o = data;
    ph_number pair[2];
    for (size_t i = 0; i < 2; i++)
        pair[i] = ph_new_number(builder, &o->pair[i]);
    const ph_number root = ph_new_number(builder, &o->root);
    ph_publish_number(builder, &root);
    const ph_number leaf = ph_poseidon(builder, pair, 2);
    ph_merkle_inclusion(builder, TREE, &root, &leaf, o->index, o->siblings);
}

static void build_all(ph_builder *builder, const void *data)
{
    for (size_t k = 0; k < COPIES; k++)
        build_one(builder, (const opening *)data + ph_min(k, DISTINCT - 1));
}

static ph_status fill(ph_copy_batch *batch, const void *data, ph_error *error)
{
    const ph_scalar *given[4][PH_BATCH_COPIES];
    uint64_t indices[PH_BATCH_COPIES];
    for (size_t k = 0; k < batch->count; k++) {
        const opening *o = (const opening *)data + batch->first + k;
        given[0][k] = &o->pair[0];
        given[1][k] = &o->pair[1];
        given[2][k] = &o->root;
        given[3][k] = o->siblings;
        indices[k] = o->index;
    }
    uint32_t wires[3];
    for (size_t i = 0; i < 3; i++)
        wires[i] = ph_batch_number(batch, given[i]);
    ph_batch_publish(batch, wires[2]);
    const uint32_t leaf = ph_batch_poseidon(batch, wires, 2);
    const uint32_t root = ph_batch_inclusion(batch, TREE, leaf, indices, given[3]);
    for (size_t k = 0; k < batch->count; k++) {
        if (!ph_batch_equal(batch, k, root, wires[2]))
            return ph_fail(error, PH_INVALID, "copy %u is wrong", (unsigned)(batch->first + k));
    }
    return PH_OK;
}

static ph_scalar root_of(const opening *o, const ph_scalar_field *field)
{
    ph_scalar node = ph_poseidon_value(field, o->pair, 2);
    const ph_scalar *sibling = o->siblings;
    for (unsigned position = 0; position < TREE.index_bits; position += 3) {
        const size_t arity = ph_power_of_two(ph_level_bits(TREE, position));
        ph_scalar children[PH_MOST_ARITY];
        for (size_t i = 0; i < arity; i++)
            children[i] = i == (o->index >> position) % arity ? node : *sibling++;
        node = ph_poseidon_value(field, children, arity);
    }
    return node;
}

static ph_circuit repeated_circuit(subject *s, opening openings[DISTINCT])
{
    for (size_t k = 0; k < DISTINCT; k++) {
        opening *o = &openings[k];
        for (size_t i = 0; i < 2; i++)
            o->pair[i] = big_to_scalar(big_awkward_below(s->reference.r));
        for (size_t i = 0; i < SIBLINGS; i++)
            o->siblings[i] = big_to_scalar(big_awkward_below(s->reference.r));
        o->index = 8 * random_below(16) + k % 8;
        o->root = root_of(o, s->curve->fr);
    }
    ph_circuit circuit = {.field = s->curve->fr,
                          .build = build_one,
                          .data = openings,
                          .repetition = {COPIES, DISTINCT, fill},
                          .isa = s->backend->isa};
    assert_ok(ph_circuit_count(&circuit, &s->job));
    return circuit;
}

static void its_rows_and_density_are_those_of_the_gadgets(void **state)
{
    subject *s = *state;
    opening openings[DISTINCT];
    const ph_circuit circuits[2] = {repeated_circuit(s, openings), counted(s, build_all, openings)};
    ph_digest digests[2];
    ph_circuit_density densities[2];
    for (size_t i = 0; i < 2; i++) {
        const ph_constraint_source source = ph_circuit_constraints(&circuits[i]);
        assert_ok(ph_constraints_digest(&digests[i], &source, &s->job));
        assert_ok(ph_circuit_mark_wires(&densities[i], &circuits[i], &s->job));
    }
    assert_string_equal(digests[0].hex, digests[1].hex);
    for (size_t i = 0; i < 2; i++)
        assert_pieces_give_the_rows(s, &circuits[i], 4);
    for (size_t side = PH_A; side <= PH_B; side++)
        assert_memory_equal(densities[0].masks[side].data, densities[1].masks[side].data,
                            densities[1].masks[side].size);
    ph_circuit_density_free(&densities[0]);
    ph_circuit_density_free(&densities[1]);
}

/* The range starts inside a copy, and ends after the rows that the inputs add. */
static ph_buffer last_rows(subject *s, const ph_assignment *assignment)
{
    enum { COUNT = 5001 };
    ph_buffer room;
    assert_ok(ph_buffer_create(&room, (size_t)3 * COUNT, sizeof(ph_mont_scalar), &s->job.error));
    ph_mont_scalar *a = room.data;
    const uint64_t end = assignment->size.rows + assignment->size.inputs + 3;
    const ph_rows rows = {{a, a + COUNT, a + COUNT + COUNT}, end - COUNT, COUNT};
    const ph_row_source source = ph_assignment_rows(assignment);
    assert_ok(source.fill(source.data, &rows, &s->job));
    return room;
}

static void its_values_are_those_of_the_gadgets(void **state)
{
    subject *s = *state;
    opening openings[DISTINCT];
    const ph_circuit repeated = repeated_circuit(s, openings);
    const ph_circuit plain = counted(s, build_all, openings);
    ph_assignment assignments[2] = {checked_assignment(s, &repeated)};
    assert_ok(ph_circuit_evaluate(&assignments[1], &plain, &s->job));
    assert_string_equal(digest_of_values(&assignments[0]).hex,
                        digest_of_values(&assignments[1]).hex);
    ph_buffer rows[2] = {last_rows(s, &assignments[0]), last_rows(s, &assignments[1])};
    assert_memory_equal(rows[0].data, rows[1].data, rows[1].size);
    for (size_t i = 0; i < 2; i++) {
        ph_buffer_free(&rows[i]);
        ph_assignment_free(&assignments[i]);
    }
}

static void its_wires_and_density_end_in_the_runs_that_it_states(void **state)
{
    subject *s = *state;
    opening openings[DISTINCT];
    const ph_circuit circuit = repeated_circuit(s, openings);
    ph_assignment assignment = checked_assignment(s, &circuit);
    ph_circuit_density density;
    assert_ok(ph_circuit_mark_wires(&density, &circuit, &s->job));
    const ph_scalar_source witness = ph_assignment_witness(&assignment);
    const uint64_t length = witness.tail.length;
    assert_int_equal(witness.tail.runs, COPIES - DISTINCT + 1);
    assert_int_equal(length * COPIES, circuit.size.private_wires);
    for (uint64_t i = witness.count - (witness.tail.runs - 1) * length; i < witness.count; i++) {
        ph_scalar pair[2];
        ph_scalars_read(&witness, &pair[0], i, 1);
        ph_scalars_read(&witness, &pair[1], i - length, 1);
        assert_memory_equal(&pair[0], &pair[1], sizeof *pair);
        for (size_t side = PH_A; side <= PH_B; side++)
            assert_int_equal(ph_words_bit(density.of[side].mask, i),
                             ph_words_bit(density.of[side].mask, i - length));
    }
    ph_circuit_density_free(&density);
    ph_assignment_free(&assignment);
}

static void the_check_finds_any_wrong_wire(void **state)
{
    subject *s = *state;
    opening openings[DISTINCT];
    const ph_circuit circuit = repeated_circuit(s, openings);
    ph_assignment assignment = checked_assignment(s, &circuit);
    const ph_dense_values *dense = &assignment.dense;
    for (size_t round = 0; round < 20; round++) {
        ph_scalar *wire =
            ph_dense_copy(dense, round % 2) + 1 + random_below(ph_wire_count(&dense->one) - 1);
        const ph_scalar right = *wire;
        s->curve->fr->add(wire, wire, &(ph_scalar){{1}});
        assert_int_equal(ph_circuit_check(&circuit, &assignment, &s->job), PH_INVALID);
        *wire = right;
    }
    ph_assignment_free(&assignment);
}

static void it_fits_its_estimate_and_stores_no_repeat(void **state)
{
    subject *s = *state;
    opening openings[DISTINCT];
    ph_circuit circuit = repeated_circuit(s, openings);
    const ph_circuit_size one = ph_size_of_one_copy(&circuit.size);
    for (uint64_t distinct = 1; distinct <= DISTINCT; distinct += DISTINCT - 1) {
        circuit.repetition = (ph_repetition){DISTINCT, distinct, fill};
        assert_ok(ph_circuit_count(&circuit, &s->job));
        ph_assignment assignment;
        assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
        const ph_dense_values *dense = &assignment.dense;
        assert_int_equal(dense->wires.size, distinct * ph_wire_count(&one) * sizeof(ph_scalar));
        assert_true(dense->wires.size + dense->rows.sides.size + dense->rows.constants.size <=
                    ph_assignment_bytes(&circuit.size));
        ph_assignment_free(&assignment);
    }
}

static void a_failure_names_the_first_wrong_copy_and_leaves_nothing(void **state)
{
    subject *s = *state;
    opening openings[DISTINCT];
    const ph_circuit circuit = repeated_circuit(s, openings);
    openings[10].index ^= 64;
    openings[17].index ^= 1;
    ph_assignment assignment;
    assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_INVALID);
    assert_mentions(s->job.error, "copy 10 is wrong");
    assert_zeroed(assignment);
}

static ph_status ignore_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)context, (void)row, (void)sides, (void)error;
    return PH_OK;
}

static void each_pass_can_be_cancelled_between_copies(void **state)
{
    subject *s = *state;
    use_threads(s, 1);
    opening openings[DISTINCT];
    const ph_circuit circuit = repeated_circuit(s, openings);
    unsigned polls_left = 2;
    cancel_after(s, &polls_left);
    ph_assignment assignment;
    assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_CANCELLED);
    assert_int_equal(s->job.steps_done, 2);
    assert_zeroed(assignment);

    polls_left = 5;
    const ph_constraint_source source = ph_circuit_constraints(&circuit);
    assert_int_equal(source.visit(source.data, ignore_row, NULL, &s->job), PH_CANCELLED);
    assert_in_range(s->job.steps_done, 1, COPIES - 1);
}

static void build_long_row(ph_builder *builder, const void *data)
{
    (void)data;
    ph_boolean bits[PH_MOST_FIELD_BITS];
    const ph_number x = ph_new_number(builder, &(ph_scalar){{0}});
    ph_unpack(builder, bits, &x);
}

static void a_row_that_is_not_short_is_refused(void **state)
{
    subject *s = *state;
    ph_circuit circuit = {
        .field = s->curve->fr, .build = build_long_row, .repetition = {2, 2, fill}};
    assert_ok(ph_circuit_count(&circuit, &s->job));
    ph_assignment assignment;
    assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_BAD_ARGUMENT);
    assert_mentions(s->job.error, "row 255 is too long");
    assert_zeroed(assignment);
}

int main(void)
{
    const struct CMUnitTest on_every_backend[] = {
        cmocka_unit_test(its_values_are_those_of_the_gadgets),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(its_rows_and_density_are_those_of_the_gadgets),
        cmocka_unit_test(its_wires_and_density_end_in_the_runs_that_it_states),
        cmocka_unit_test(the_check_finds_any_wrong_wire),
        cmocka_unit_test(it_fits_its_estimate_and_stores_no_repeat),
        cmocka_unit_test(a_failure_names_the_first_wrong_copy_and_leaves_nothing),
        cmocka_unit_test(each_pass_can_be_cancelled_between_copies),
        cmocka_unit_test(a_row_that_is_not_short_is_refused),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BLS12_381, on_every_backend) +
               RUN_ON(ON_FASTEST | ON_BLS12_381, once) !=
           0;
}
