/* verifier.h: verdicts and errors. */
#include "fixture.h"

#include <stdlib.h>

static fixture usual;
static outputs proved;

static int create(void **state)
{
    assert_int_equal(folder_enter(state), 0);
    usual = fixture_create((circuit){BN254, 1, 1});
    proved = fresh_outputs();
    const blob wtns = witness_for(usual.shape, 5);
    const int code = groth16_prover_zkey_file(usual.path, wtns.bytes, wtns.size, INTO(proved));
    free(wtns.bytes);
    return code;
}

static int destroy(void **state)
{
    fixture_destroy(&usual);
    return folder_leave(state);
}

static void assert_refused(const char *proof, const char *signals, const char *vk, int code,
                           const char *cause)
{
    char error[256] = "";
    assert_int_equal(groth16_verify(proof, signals, vk, error, sizeof error), code);
    assert_contains(error, cause);
    assert_int_equal(groth16_verify(proof, signals, vk, NULL, sizeof error), code);
}

static void the_codes_are_rapidsnarks(void **state)
{
    (void)state;
    assert_int_equal(VERIFIER_VALID_PROOF, 0);
    assert_int_equal(VERIFIER_INVALID_PROOF, 1);
    assert_int_equal(VERIFIER_ERROR, 2);
}

static void a_valid_proof_leaves_no_message(void **state)
{
    (void)state;
    outputs out = fresh_outputs();
    assert_int_equal(groth16_verify(proved.proof, "[\"5\"]", usual.vk, out.error, sizeof out.error),
                     VERIFIER_VALID_PROOF);
    assert_true(is_untouched(out.error, sizeof out.error));
}

static void other_signals_make_it_invalid(void **state)
{
    (void)state;
    const char *five_plus_the_prime =
        "[\"21888242871839275222246405745257275088548364400416034343698204186575808495622\"]";
    assert_refused(proved.proof, "[\"6\"]", usual.vk, VERIFIER_INVALID_PROOF, "does not prove");
    assert_refused(proved.proof, five_plus_the_prime, usual.vk, VERIFIER_INVALID_PROOF, "signal 1");
}

static void a_wrong_count_of_signals_is_an_error(void **state)
{
    (void)state;
    assert_refused(proved.proof, "[\"5\",\"5\"]", usual.vk, VERIFIER_ERROR, "expects 1");
    assert_refused(proved.proof, "[]", usual.vk, VERIFIER_ERROR, "expects 1");
}

static void a_null_or_malformed_document_is_an_error(void **state)
{
    (void)state;
    const char *names[] = {"the proof", "the list of signals", "the key"};
    for (size_t i = 0; i < 3; i++) {
        const char *given[] = {proved.proof, proved.signals, usual.vk};
        given[i] = "{";
        assert_refused(given[0], given[1], given[2], VERIFIER_ERROR, names[i]);
        given[i] = NULL;
        assert_refused(given[0], given[1], given[2], VERIFIER_ERROR, "must not be null");
    }
}

static void swapped_documents_are_told_this_functions_order(void **state)
{
    (void)state;
    assert_refused(usual.vk, proved.signals, proved.proof, VERIFIER_ERROR,
                   "expected. The order is proof, public signals, key.");
}

static void a_cut_message_is_terminated(void **state)
{
    (void)state;
    outputs out = fresh_outputs();
    assert_int_equal(groth16_verify(proved.proof, "[\"6\"]", usual.vk, out.error, 8),
                     VERIFIER_INVALID_PROOF);
    assert_string_equal(out.error, "invalid");
    assert_true(is_untouched(out.error + 8, sizeof out.error - 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_codes_are_rapidsnarks),
        cmocka_unit_test(a_valid_proof_leaves_no_message),
        cmocka_unit_test(other_signals_make_it_invalid),
        cmocka_unit_test(a_wrong_count_of_signals_is_an_error),
        cmocka_unit_test(a_null_or_malformed_document_is_an_error),
        cmocka_unit_test(swapped_documents_are_told_this_functions_order),
        cmocka_unit_test(a_cut_message_is_terminated),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}
