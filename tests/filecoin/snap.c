/* The SnapDeals circuit, against what Filecoin's own crates gave: see data/README.md. Wrong inputs
 * are in cli/test_filecoin_snap.py. */
#include "circuit/evaluation.h"
#include "filecoin/key.h"
#include "filecoin/request_read.h"
#include "filecoin/snap/circuit.h"
#include "filecoin/snap/kind.h"
#include "shapes.h"

static ph_input open_data(const char *path)
{
    ph_input input = {0};
    ph_error error;
    assert_ok(ph_input_open(&input, path, &error));
    return input;
}

static ph_vanilla updated_by_rust(subject *s)
{
    ph_input input = open_data(PH_DATA "/snap-2KiB.json");
    ph_vanilla vanilla;
    assert_ok(ph_vanilla_read(&vanilla, &input, 0, &s->job));
    assert_ptr_equal(vanilla.kind, &ph_snap_kind);
    assert_null(vanilla.caveat);
    ph_input_close(&input);
    return vanilla;
}

static void every_size_has_rusts_counts_and_the_smallest_its_digest(void **state)
{
    assert_shapes(*state, &ph_snap_kind, PH_DATA "/snap-shapes.txt");
}

/* The digest is from `filecoin-oracle snap values snap-2KiB.json 0`. */
static void a_real_update_has_rusts_witness_and_rows(void **state)
{
    subject *s = *state;
    ph_vanilla vanilla = updated_by_rust(s);
    const ph_partition partition = {&vanilla, 0};
    const ph_circuit circuit = counted_partition(s, &partition);
    ph_assignment assignment;
    assert_ok(ph_circuit_evaluate(&assignment, &circuit, &s->job));
    assert_string_equal(digest_of_values(&assignment).hex,
                        "16c104ffb628c6991512ea5ce871784c917a7697e73af4b9fad12695423117a9");
    ph_assignment_free(&assignment);
    ph_vanilla_free(&vanilla);
}

static void rusts_proof_verifies_under_rusts_key_for_its_commitments_only(void **state)
{
    subject *s = *state;
    ph_vanilla vanilla = updated_by_rust(s);
    ph_input vk = open_data(PH_DATA "/snap-2KiB.vk");
    ph_input proof = open_data(PH_DATA "/snap-2KiB.proof");
    assert_ok(ph_filecoin_verify(&vk, &vanilla, 0, 1, &proof, s->backend, &s->job));
    ph_scalar *commitments = ((ph_snap_update *)vanilla.opened)->commitments;
    for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++) {
        commitments[tree].word[0] ^= 1;
        assert_int_equal(ph_filecoin_verify(&vk, &vanilla, 0, 1, &proof, s->backend, &s->job),
                         PH_INVALID);
        commitments[tree].word[0] ^= 1;
    }
    ph_input_close(&proof);
    ph_input_close(&vk);
    ph_vanilla_free(&vanilla);
}

/* Decoding refuses such a request, but the circuit must not depend on that. */
static void the_circuit_itself_ties_each_root_to_its_commitment(void **state)
{
    subject *s = *state;
    static const char *const MESSAGES[PH_SNAP_TREES] = {
        [PH_R_OLD] = "partition 0: comm_r_old is not the hash of comm_c",
        [PH_D_NEW] = "partition 0: the apex leaves do not lead to comm_d_new",
        [PH_R_NEW] = "partition 0: comm_r_new is not the hash of comm_c",
    };
    for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++) {
        ph_vanilla vanilla = updated_by_rust(s);
        ((ph_snap_update *)vanilla.opened)->commitments[tree].word[0] ^= 1;
        const ph_partition partition = {&vanilla, 0};
        const ph_circuit circuit = counted_partition(s, &partition);
        ph_assignment assignment;
        assert_int_equal(ph_circuit_evaluate(&assignment, &circuit, &s->job), PH_INVALID);
        assert_mentions(s->job.error, MESSAGES[tree]);
        assert_zeroed(assignment);
        ph_vanilla_free(&vanilla);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_has_rusts_counts_and_the_smallest_its_digest),
        cmocka_unit_test(a_real_update_has_rusts_witness_and_rows),
        cmocka_unit_test(rusts_proof_verifies_under_rusts_key_for_its_commitments_only),
        cmocka_unit_test(the_circuit_itself_ties_each_root_to_its_commitment),
    };
    return RUN_ON(ON_FASTEST | ON_BLS12_381, tests) != 0;
}
