/* The PoSt circuits, against what Filecoin's own crates gave: see data/README.md. */
#include "circuit/evaluation.h"
#include "filecoin/key.h"
#include "filecoin/post/kind.h"
#include "filecoin/post/sample.h"
#include "filecoin/request_read.h"
#include "shapes.h"

static void every_size_has_rusts_counts_and_the_smaller_circuits_their_digests(void **state)
{
    assert_shapes(*state, &ph_window_kind, PH_DATA "/window-shapes.txt");
    assert_shapes(*state, &ph_winning_kind, PH_DATA "/winning-shapes.txt");
}

static void assert_inputs_match_witness(subject *s, const ph_partition *partition,
                                        const ph_assignment *assignment)
{
    ph_buffer inputs;
    assert_ok(ph_partition_inputs(&inputs, partition, &s->job.error));
    ph_scalar *wires = test_malloc(inputs.size);
    const ph_scalar_source witness = ph_assignment_witness(assignment);
    ph_scalars_read(&witness, wires, 1, assignment->size.inputs - 1);
    assert_memory_equal(inputs.data, wires, inputs.size);
    test_free(wires);
    ph_buffer_free(&inputs);
}

/* The digests are from `filecoin-oracle post values FILE`. */
static void real_sectors_have_rusts_witness_and_rows(void **state)
{
    static const char *const FILES[][2] = {
        {PH_DATA "/window-full.json",
         "cc511e7ae7f2282b03b49fac41e706fbbbfe5437af861713869f6ba6c5c1d696"},
        {PH_DATA "/window-short.json",
         "d50e56686a303919cdd3bf8a94c8866b643872937a5015778c2c1fd879bc8c6f"},
        {PH_DATA "/winning.json",
         "2235996a9621f30e3d0553cd6c3851ba76ebaee7384f334ad1c9ab5bbbb524be"},
    };
    subject *s = *state;
    for (size_t i = 0; i < PH_LENGTH(FILES); i++) {
        ph_input input;
        ph_vanilla vanilla;
        assert_ok(ph_input_open(&input, FILES[i][0], &s->job.error));
        assert_ok(ph_vanilla_read(&vanilla, &input, 0, &s->job));
        assert_null(vanilla.caveat);
        const ph_partition partition = {&vanilla, 0};
        const ph_circuit circuit = counted_partition(s, &partition);
        ph_assignment assignment;
        assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
        assert_string_equal(digest_of_values(&assignment).hex, FILES[i][1]);
        assert_inputs_match_witness(s, &partition, &assignment);
        ph_assignment_free(&assignment);
        ph_vanilla_free(&vanilla);
        ph_input_close(&input);
    }
}

static ph_vanilla made_up(subject *s, const ph_filecoin_kind *kind, const ph_sector *sector,
                          size_t sector_count)
{
    ph_post *post = NULL;
    const ph_sample_order order = {.kind = kind, .sector = sector, .field = s->curve->fr};
    assert_ok(ph_post_make_up(&post, &order, sector_count, &s->job));
    return (ph_vanilla){.kind = kind, .sector = sector, .opened = post};
}

/* The circuit is cut to three sectors, of which the last is a repeat. */
static void samples_satisfy_every_shape_of_tree(void **state)
{
    subject *s = *state;
    for (const ph_sector *sector = ph_sectors; sector < ph_sectors + PH_SECTOR_COUNT; sector++) {
        ph_vanilla vanilla = made_up(s, &ph_window_kind, sector, 2);
        const ph_post_sector *sectors = ((ph_post *)vanilla.opened)->sectors.data;
        assert_memory_not_equal(&sectors[0].comm_r, &sectors[1].comm_r, sizeof(ph_scalar));
        const ph_partition partition = {&vanilla, 0};
        ph_circuit circuit = counted_partition(s, &partition);
        circuit.repetition.count = 3;
        assert_ok(ph_circuit_count(&circuit, &s->job));
        ph_assignment assignment = checked_assignment(s, &circuit);
        ph_assignment_free(&assignment);
        ph_vanilla_free(&vanilla);
    }
}

static void assert_named(subject *s, const ph_circuit *circuit, ph_scalar *value, const char *name)
{
    value->word[0] ^= 1;
    ph_assignment assignment;
    assert_int_equal(ph_circuit_evaluate(&assignment, circuit, &s->job), PH_INVALID);
    assert_mentions(s->job.error, name);
    assert_zeroed(assignment);
}

/* Each fault is earlier than the one before, which is left in place. */
static void a_short_64_gib_partition_names_its_first_wrong_value(void **state)
{
    subject *s = *state;
    ph_vanilla vanilla = made_up(s, &ph_window_kind, &ph_sectors[4], 10);
    ph_post_sector *sectors = ((ph_post *)vanilla.opened)->sectors.data;
    ph_merkle_proof *paths = ((ph_post *)vanilla.opened)->paths.data;
    const ph_partition partition = {&vanilla, 0};
    const ph_circuit circuit = counted_partition(s, &partition);
    ph_assignment assignment;
    assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
    assert_inputs_match_witness(s, &partition, &assignment);
    ph_assignment_free(&assignment);

    assert_named(s, &circuit, &paths[99].path.siblings[PH_MOST_SIBLINGS - 1],
                 "sector 10, challenge 9: the leaf and Merkle path do not lead to comm_r_last");
    assert_named(s, &circuit, &paths[72].leaf, "sector 8, challenge 2: ");
    assert_named(s, &circuit, &sectors[7].comm_c, "sector 8: comm_r is not the hash");
    assert_named(s, &circuit, &paths[18].path.siblings[0], "sector 2, challenge 8: ");
    ph_vanilla_free(&vanilla);
}

int main(void)
{
    const struct CMUnitTest on_every_backend[] = {
        cmocka_unit_test(real_sectors_have_rusts_witness_and_rows),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(every_size_has_rusts_counts_and_the_smaller_circuits_their_digests),
        cmocka_unit_test(samples_satisfy_every_shape_of_tree),
        cmocka_unit_test(a_short_64_gib_partition_names_its_first_wrong_value),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BLS12_381, on_every_backend) +
               RUN_ON(ON_FASTEST | ON_BLS12_381, once) !=
           0;
}
