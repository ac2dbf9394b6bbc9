/* The whole flow, from files and from memory. */
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static proofhouse_key *open_key(const sample *s, proofhouse_input input)
{
    proofhouse_key *key = NULL;
    assert_int_equal(proofhouse_key_open(&key, s->context, input, NULL, NULL), PROOFHOUSE_OK);
    return key;
}

static void assert_proves(const sample *s, const proofhouse_key *key, proofhouse_input witness)
{
    assert_int_equal(prove_and_verify(s, key, witness, SAMPLE_X, NULL), PROOFHOUSE_OK);
}

static void copy_key(const char *path)
{
    size_t size = 0;
    char *bytes = read_file("key.zkey", &size);
    write_bytes(path, bytes, size);
    free(bytes);
}

static void files_verify_only_for_their_own_signals(void **state)
{
    const sample *s = *state;
    proofhouse_error error = {"stale"};
    write_text("vk.json", s->vk);
    write_text("proof.json", s->proof);
    for (uint32_t x = SAMPLE_X; x <= SAMPLE_X + 1; x++) {
        write_text("public.json", public_for(x).text);
        assert_int_equal(proofhouse_verify(s->context, proofhouse_file("vk.json"),
                                           proofhouse_file("public.json"),
                                           proofhouse_file("proof.json"), NULL, &error),
                         x == SAMPLE_X ? PROOFHOUSE_OK : PROOFHOUSE_INVALID);
        assert_int_equal(error.message[0] == '\0', x == SAMPLE_X);
    }
}

static void a_key_proves_again_after_its_path_is_gone(void **state)
{
    copy_key("copy.zkey");
    char *path = strdup("copy.zkey");
    proofhouse_key *key = open_key(*state, proofhouse_file(path));
    assert_int_equal(unlink(path), 0);
    free(path);
    assert_proves(*state, key, WITNESS);
    assert_proves(*state, key, WITNESS);
    proofhouse_key_close(key);
}

static void a_key_truncated_while_open_is_an_error(void **state)
{
    const sample *s = *state;
    copy_key("copy.zkey");
    proofhouse_key *key = open_key(s, proofhouse_file("copy.zkey"));
    assert_int_equal(truncate("copy.zkey", 2000), 0);
    char *proof = NULL;
    char *signals = NULL;
    proofhouse_error error;
    assert_int_equal(proofhouse_prove(&proof, &signals, key, WITNESS, NULL, &error),
                     PROOFHOUSE_IO_ERROR);
    assert_contains(error.message, "copy.zkey was truncated");
    proofhouse_key_close(key);
}

/* The file at an odd address, ending where its allocation ends. */
static proofhouse_input load_unaligned(const char *path)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    return (proofhouse_input){NULL, memmove(bytes + 1, bytes, size), size};
}

static void free_unaligned(proofhouse_input input)
{
    free((char *)input.bytes - 1);
}

static void memory_needs_no_alignment_name_or_terminator(void **state)
{
    sample own = *(const sample *)*state;
    const proofhouse_input circuit = load_unaligned("circuit.r1cs");
    const proofhouse_input witness = load_unaligned("witness.wtns");
    assert_int_equal(proofhouse_check(own.context, circuit, witness, NULL, NULL), PROOFHOUSE_OK);
    assert_int_equal(proofhouse_setup(own.context, circuit, "own.zkey", false, NULL, NULL),
                     PROOFHOUSE_OK);
    const proofhouse_input zkey = load_unaligned("own.zkey");
    proofhouse_key *key = open_key(&own, zkey);
    assert_int_equal(proofhouse_export_vk(&own.vk, key, NULL), PROOFHOUSE_OK);
    assert_proves(&own, key, witness);

    write_text("vk.json", own.vk);
    const proofhouse_input vk = load_unaligned("vk.json");
    char *text = NULL;
    assert_int_equal(proofhouse_info(&text, own.context, vk, NULL), PROOFHOUSE_OK);
    assert_contains(text, "public signals: 1\n");
    proofhouse_free(text);
    proofhouse_free(own.vk);
    proofhouse_key_close(key);
    free_unaligned(vk);
    free_unaligned(zkey);
    free_unaligned(witness);
    free_unaligned(circuit);
}

static void setup_spares_an_existing_key_and_its_own_circuit(void **state)
{
    const sample *s = *state;
    write_text("old.zkey", "old");
    assert_int_equal(proofhouse_setup(s->context, CIRCUIT, "old.zkey", false, NULL, NULL),
                     PROOFHOUSE_FILE_EXISTS);
    assert_file_holds("old.zkey", "old");
    assert_int_equal(proofhouse_setup(s->context, CIRCUIT, "./circuit.r1cs", true, NULL, NULL),
                     PROOFHOUSE_BAD_ARGUMENT);
    assert_int_equal(proofhouse_check(s->context, CIRCUIT, WITNESS, NULL, NULL), PROOFHOUSE_OK);
}

static void a_context_reports_what_it_settled_on(void **state)
{
    (void)state;
    proofhouse_context *context = NULL;
    assert_int_equal(proofhouse_context_create(&context, 0, "portable", NULL), PROOFHOUSE_OK);
    assert_in_range(proofhouse_context_threads(context), 1, sysconf(_SC_NPROCESSORS_CONF));
    assert_string_equal(proofhouse_context_backend(context), "portable");
    proofhouse_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_verify_only_for_their_own_signals),
        cmocka_unit_test(a_key_proves_again_after_its_path_is_gone),
        cmocka_unit_test(a_key_truncated_while_open_is_an_error),
        cmocka_unit_test(memory_needs_no_alignment_name_or_terminator),
        cmocka_unit_test(setup_spares_an_existing_key_and_its_own_circuit),
        cmocka_unit_test(a_context_reports_what_it_settled_on),
    };
    return cmocka_run_group_tests(tests, sample_create_small, sample_destroy);
}
