/* prover.h: results, sizes and codes. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define MINUS_ONE "21888242871839275222246405745257275088548364400416034343698204186575808495616"

static fixture usual, on_bls, without_signals;

static int create(void **state)
{
    assert_int_equal(folder_enter(state), 0);
    usual = fixture_create((circuit){BN254, 2, 1});
    on_bls = fixture_create((circuit){BLS12_381, 3, 1});
    without_signals = fixture_create((circuit){BN254, 0, 1});
    return 0;
}

static int destroy(void **state)
{
    fixture_destroy(&usual);
    fixture_destroy(&on_bls);
    fixture_destroy(&without_signals);
    return folder_leave(state);
}

static int prove(outputs *out, const fixture *f, blob wtns)
{
    return groth16_prover(f->zkey.bytes, f->zkey.size, wtns.bytes, wtns.size, INTO(*out));
}

/* The Android wrapper reads each buffer to its end, so nothing may follow a terminator. */
static void assert_proved(int code, const fixture *f, const outputs *out)
{
    assert_int_equal(code, PROVER_OK);
    assert_int_equal(out->proof_size, strlen(out->proof));
    assert_int_equal(out->signals_size, strlen(out->signals));
    const size_t proof_end = out->proof_size + 1;
    const size_t signals_end = out->signals_size + 1;
    assert_true(is_untouched(out->proof + proof_end, sizeof out->proof - proof_end));
    assert_true(is_untouched(out->signals + signals_end, sizeof out->signals - signals_end));
    assert_true(verifies(f, out));
}

/* The Go wrapper retries only if it finds a buffer as it left it. */
static void assert_failed(int code, int expected, const outputs *out, const char *cause)
{
    assert_int_equal(code, expected);
    assert_contains(out->error, cause);
    assert_true(is_untouched(out->proof, sizeof out->proof));
    assert_true(is_untouched(out->signals, sizeof out->signals));
}

static void the_codes_are_rapidsnarks(void **state)
{
    (void)state;
    const int codes[] = {PROVER_OK, PROVER_ERROR, PROVER_ERROR_SHORT_BUFFER,
                         PROVER_INVALID_WITNESS_LENGTH};
    for (int i = 0; i < 4; i++)
        assert_int_equal(codes[i], i);
}

static void one_call_proves_from_bytes_or_a_file(void **state)
{
    (void)state;
    outputs first = fresh_outputs();
    outputs second = fresh_outputs();
    assert_proved(prove(&first, &usual, usual.wtns), &usual, &first);
    assert_proved(
        groth16_prover_zkey_file(usual.path, usual.wtns.bytes, usual.wtns.size, INTO(second)),
        &usual, &second);
    assert_string_equal(first.signals, "[\"" MINUS_ONE "\",\"" MINUS_ONE "\"]");
    assert_string_not_equal(first.proof, second.proof);
    assert_true(is_untouched(first.error, sizeof first.error));
}

static void a_prover_outlives_its_path_and_proves_repeatedly(void **state)
{
    (void)state;
    char path[] = "copy.zkey";
    write_bytes(path, usual.zkey.bytes, usual.zkey.size);
    void *provers[2];
    assert_int_equal(groth16_prover_create_zkey_file(&provers[0], path, NULL, 0), PROVER_OK);
    assert_int_equal(groth16_prover_create(&provers[1], usual.zkey.bytes, usual.zkey.size, NULL, 0),
                     PROVER_OK);
    assert_int_equal(remove(path), 0);
    for (size_t i = 0; i < 4; i++) {
        outputs out = fresh_outputs();
        assert_proved(
            groth16_prover_prove(provers[i / 2], usual.wtns.bytes, usual.wtns.size, INTO(out)),
            &usual, &out);
        if (i % 2)
            groth16_prover_destroy(provers[i / 2]);
    }
}

static void a_proof_has_rapidsnarks_form(void **state)
{
    (void)state;
    outputs out = fresh_outputs();
    assert_int_equal(prove(&out, &usual, usual.wtns), PROVER_OK);
    int length = 0;
#define N "\"%*[0-9]\""
    sscanf(out.proof,
           "{\"pi_a\":[" N "," N ",\"1\"],\"pi_b\":[[" N "," N "],[" N "," N "],[\"1\",\"0\"]],"
           "\"pi_c\":[" N "," N ",\"1\"],\"protocol\":\"groth16\"}%n",
           &length);
    assert_int_equal(length, strlen(out.proof));
}

static void the_stated_sizes_suffice(void **state)
{
    (void)state;
    const fixture *fixtures[] = {&usual, &on_bls, &without_signals};
    for (size_t i = 0; i < 3; i++) {
        const fixture *f = fixtures[i];
        outputs out = fresh_outputs();
        unsigned long long from_file = 0;
        groth16_proof_size(&out.proof_size);
        assert_in_range(out.proof_size, 810, sizeof out.proof);
        assert_int_equal(groth16_public_size_for_zkey_file(f->path, &from_file, NULL, 0),
                         PROVER_OK);
        assert_int_equal(groth16_public_size_for_zkey_buf(f->zkey.bytes, f->zkey.size,
                                                          &out.signals_size, NULL, 0),
                         PROVER_OK);
        assert_int_equal(from_file, 82 * f->shape.signals + 4);
        assert_int_equal(out.signals_size, from_file);
        assert_proved(prove(&out, f, f->wtns), f, &out);
        if (f == &without_signals)
            assert_string_equal(out.signals, "[]");
    }
}

/* The length that a proof would have if no coordinate were short. */
static size_t longest_like(const char *proof, size_t digits)
{
    size_t length = 0;
    for (size_t run; *proof; proof += run ? run : 1) {
        run = strspn(proof, "0123456789");
        length += run > 2 ? digits : run ? run : 1;
    }
    return length;
}

static void a_short_proof_buffer_is_told_the_longest_proof(void **state)
{
    (void)state;
    const fixture *fixtures[] = {&usual, &on_bls};
    const size_t digits[] = {77, 115};
    for (size_t i = 0; i < 2; i++) {
        const fixture *f = fixtures[i];
        outputs out = fresh_outputs();
        out.proof_size = 0;
        assert_failed(prove(&out, f, f->wtns), PROVER_ERROR_SHORT_BUFFER, &out, "too short");
        const unsigned long long required = out.proof_size;
        assert_proved(prove(&out, f, f->wtns), f, &out);
        assert_int_equal(required, longest_like(out.proof, digits[i]) + 1);
    }
}

static void the_signals_need_room_for_their_terminator(void **state)
{
    (void)state;
    const size_t required = sizeof "[\"" MINUS_ONE "\",\"" MINUS_ONE "\"]";
    outputs out = fresh_outputs();
    out.signals_size = required - 1;
    assert_failed(prove(&out, &usual, usual.wtns), PROVER_ERROR_SHORT_BUFFER, &out, "too short");
    assert_int_equal(out.signals_size, required);
    assert_proved(prove(&out, &usual, usual.wtns), &usual, &out);
}

static void only_a_wrong_length_has_its_own_code(void **state)
{
    (void)state;
    const blob other_curve = witness_for((circuit){BLS12_381, 2, 1}, 3);
    const blob unsatisfied = witness_for(usual.shape, 3);
    unsatisfied.bytes[unsatisfied.size - 32]++;
    const struct {
        blob wtns;
        int code;
        const char *cause;
    } cases[] = {
        {without_signals.wtns, PROVER_INVALID_WITNESS_LENGTH,
         "has 3 values, but the key expects 5"},
        {other_curve, PROVER_ERROR, "BLS12-381"},
        {unsatisfied, PROVER_ERROR, "does not satisfy"},
        {{usual.wtns.bytes, usual.wtns.size - 32}, PROVER_ERROR, "truncated"},
        {{usual.wtns.bytes, 0}, PROVER_ERROR, "empty"},
        {without_signals.zkey, PROVER_ERROR, "proving key"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        outputs out = fresh_outputs();
        assert_failed(prove(&out, &usual, cases[i].wtns), cases[i].code, &out, cases[i].cause);
        assert_int_equal(out.proof_size, sizeof out.proof);
        assert_int_equal(out.signals_size, sizeof out.signals);
    }
    free(other_curve.bytes);
    free(unsatisfied.bytes);
}

static void a_bad_key_is_an_error(void **state)
{
    (void)state;
    outputs out = fresh_outputs();
    void *prover = &out;
    int code = groth16_prover_create_zkey_file(&prover, "absent.zkey", out.error, sizeof out.error);
    assert_failed(code, PROVER_ERROR, &out, "absent.zkey");
    assert_null(prover);
    code = groth16_prover(usual.zkey.bytes, usual.zkey.size / 2, usual.wtns.bytes, usual.wtns.size,
                          INTO(out));
    assert_failed(code, PROVER_ERROR, &out, "truncated");
    code = groth16_public_size_for_zkey_buf(usual.vk, strlen(usual.vk), &out.signals_size,
                                            out.error, sizeof out.error);
    assert_failed(code, PROVER_ERROR, &out, "JSON");
    assert_int_equal(out.signals_size, sizeof out.signals);
}

static void each_null_argument_to_prove_is_an_error(void **state)
{
    (void)state;
    void *prover = NULL;
    assert_int_equal(groth16_prover_create_zkey_file(&prover, usual.path, NULL, 0), PROVER_OK);
    for (size_t i = 0; i < 6; i++) {
        outputs out = fresh_outputs();
        void *given[] = {prover,          usual.wtns.bytes, out.proof,
                         &out.proof_size, out.signals,      &out.signals_size};
        given[i] = NULL;
        const int code = groth16_prover_prove(given[0], given[1], usual.wtns.size, given[2],
                                              given[3], given[4], given[5], out.error, 256);
        assert_failed(code, PROVER_ERROR, &out, "must not be null");
    }
    groth16_prover_destroy(prover);
}

static void other_null_arguments_are_errors(void **state)
{
    (void)state;
    outputs out = fresh_outputs();
    const blob zkey = usual.zkey;
    const blob wtns = usual.wtns;
    void *prover = NULL;
    const int codes[] = {
        groth16_prover_create(NULL, zkey.bytes, zkey.size, NULL, 256),
        groth16_prover_create(&prover, NULL, zkey.size, NULL, 256),
        groth16_prover_create_zkey_file(NULL, usual.path, NULL, 256),
        groth16_prover_create_zkey_file(&prover, NULL, NULL, 256),
        groth16_public_size_for_zkey_buf(NULL, zkey.size, &out.signals_size, NULL, 256),
        groth16_public_size_for_zkey_buf(zkey.bytes, zkey.size, NULL, NULL, 256),
        groth16_public_size_for_zkey_file(NULL, &out.signals_size, NULL, 256),
        groth16_public_size_for_zkey_file(usual.path, NULL, NULL, 256),
        groth16_prover(NULL, 0, wtns.bytes, wtns.size, INTO(out)),
        groth16_prover(zkey.bytes, zkey.size, NULL, 0, INTO(out)),
        groth16_prover_zkey_file(NULL, wtns.bytes, wtns.size, INTO(out)),
    };
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        assert_failed(codes[i], PROVER_ERROR, &out, "must not be null");
    groth16_prover_destroy(NULL);
    groth16_proof_size(NULL);
}

static void a_message_is_cut_to_its_buffer(void **state)
{
    (void)state;
    outputs out = fresh_outputs();
    void *prover = NULL;
    assert_int_equal(groth16_prover_create(&prover, NULL, 0, out.error, 0), PROVER_ERROR);
    assert_true(is_untouched(out.error, sizeof out.error));
    assert_int_equal(groth16_prover_create(&prover, NULL, 0, out.error, 8), PROVER_ERROR);
    assert_string_equal(out.error, "the key");
    assert_true(is_untouched(out.error + 8, sizeof out.error - 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_codes_are_rapidsnarks),
        cmocka_unit_test(one_call_proves_from_bytes_or_a_file),
        cmocka_unit_test(a_prover_outlives_its_path_and_proves_repeatedly),
        cmocka_unit_test(a_proof_has_rapidsnarks_form),
        cmocka_unit_test(the_stated_sizes_suffice),
        cmocka_unit_test(a_short_proof_buffer_is_told_the_longest_proof),
        cmocka_unit_test(the_signals_need_room_for_their_terminator),
        cmocka_unit_test(only_a_wrong_length_has_its_own_code),
        cmocka_unit_test(a_bad_key_is_an_error),
        cmocka_unit_test(each_null_argument_to_prove_is_an_error),
        cmocka_unit_test(other_null_arguments_are_errors),
        cmocka_unit_test(a_message_is_cut_to_its_buffer),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}
