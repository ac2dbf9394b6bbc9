/* Null arguments and bad input get a status and a message, and nothing else. */
#include "sample.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static proofhouse_error error;

static void assert_null_refused(proofhouse_status status)
{
    assert_int_equal(status, PROOFHOUSE_BAD_ARGUMENT);
    assert_contains(error.message, "must not be null");
    error.message[0] = '\0';
}

static void null_handles_are_refused_and_outputs_cleared(void **state)
{
    const sample *s = *state;
    proofhouse_key *key = s->key;
    char *texts[] = {s->vk, s->vk, s->vk, s->vk};
    assert_null_refused(proofhouse_key_open(&key, NULL, KEY, NULL, &error));
    assert_null_refused(proofhouse_prove(&texts[0], &texts[1], NULL, WITNESS, NULL, &error));
    assert_null_refused(proofhouse_export_vk(&texts[2], NULL, &error));
    assert_null_refused(proofhouse_info(&texts[3], NULL, KEY, &error));
    assert_null_refused(proofhouse_verify(NULL, KEY, KEY, KEY, NULL, &error));
    assert_null_refused(proofhouse_setup(NULL, CIRCUIT, "new.zkey", false, NULL, &error));
    assert_null_refused(proofhouse_check(NULL, CIRCUIT, WITNESS, NULL, &error));
    assert_false(key || texts[0] || texts[1] || texts[2] || texts[3]);
    assert_int_equal(proofhouse_context_threads(NULL), 0);
    assert_string_equal(proofhouse_context_backend(NULL), "");
    proofhouse_context_destroy(NULL);
    proofhouse_key_close(NULL);
    proofhouse_free(NULL);
}

static void null_outputs_and_inputs_are_refused(void **state)
{
    const sample *s = *state;
    char *text = NULL;
    assert_null_refused(proofhouse_context_create(NULL, 1, NULL, &error));
    assert_null_refused(proofhouse_key_open(NULL, s->context, KEY, NULL, &error));
    assert_null_refused(proofhouse_prove(NULL, &text, s->key, WITNESS, NULL, &error));
    assert_null_refused(proofhouse_prove(&text, NULL, s->key, WITNESS, NULL, &error));
    assert_null_refused(proofhouse_export_vk(NULL, s->key, &error));
    assert_null_refused(proofhouse_info(NULL, s->context, KEY, &error));
    assert_null_refused(proofhouse_setup(s->context, CIRCUIT, NULL, false, NULL, &error));
    assert_null_refused(proofhouse_info(&text, s->context, proofhouse_file(NULL), &error));
    assert_null_refused(
        proofhouse_info(&text, s->context, proofhouse_bytes("key.zkey", NULL, 1), &error));
}

static void no_bytes_are_an_empty_input_and_not_a_path(void **state)
{
    const sample *s = *state;
    char *text = NULL;
    assert_int_equal(
        proofhouse_info(&text, s->context, proofhouse_bytes("key.zkey", NULL, 0), &error),
        PROOFHOUSE_BAD_INPUT);
    assert_contains(error.message, "key.zkey is empty");
}

static void options_out_of_range_give_no_context(void **state)
{
    proofhouse_context *context = ((const sample *)*state)->context;
    assert_int_equal(proofhouse_context_create(&context, 1, "mmx", NULL), PROOFHOUSE_BAD_ARGUMENT);
    assert_null(context);
    assert_int_equal(proofhouse_context_create(&context, UINT32_MAX, NULL, NULL),
                     PROOFHOUSE_BAD_ARGUMENT);
    assert_null(context);
}

/* Gives the input to every function, and counts the ways in which it was not simply refused. */
static int count_mishandlings(const sample *s, proofhouse_input bad, proofhouse_status expected)
{
    proofhouse_key *key = NULL;
    char *texts[3] = {NULL};
    const proofhouse_input vk = text_input(s->vk);
    int count = proofhouse_key_open(&key, s->context, bad, NULL, &error) != expected;
    count += proofhouse_prove(&texts[0], &texts[1], s->key, bad, NULL, &error) != expected;
    count += proofhouse_verify(s->context, vk, bad, bad, NULL, &error) != expected;
    count += proofhouse_setup(s->context, bad, "new.zkey", false, NULL, &error) != expected;
    count += proofhouse_check(s->context, CIRCUIT, bad, NULL, &error) != expected;
    count += proofhouse_info(&texts[2], s->context, bad, &error) != expected;
    return count + (key || texts[0] || texts[1] || texts[2]);
}

static int count_mishandled_prefixes(const sample *s, const char *path)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    int count = 0;
    for (size_t kept = 0; kept < size; kept++)
        count += count_mishandlings(s, proofhouse_bytes(path, bytes, kept), PROOFHOUSE_BAD_INPUT);
    free(bytes);
    return count;
}

static void bad_input_prints_nothing_and_leaves_nothing_open(void **state)
{
    const sample *s = *state;
    write_text("junk", "{\"pi_a\": [1, ");
    const size_t descriptors = count_entries("/proc/self/fd");
    const int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    const int capture = open("printed", O_WRONLY | O_CREAT, 0666);
    fflush(NULL);
    dup2(capture, STDOUT_FILENO);
    dup2(capture, STDERR_FILENO);
    close(capture);
    const int mishandlings = count_mishandlings(s, proofhouse_file("absent"), PROOFHOUSE_IO_ERROR) +
                             count_mishandlings(s, proofhouse_file("."), PROOFHOUSE_IO_ERROR) +
                             count_mishandlings(s, proofhouse_file("junk"), PROOFHOUSE_BAD_INPUT) +
                             count_mishandled_prefixes(s, "key.zkey") +
                             count_mishandled_prefixes(s, "witness.wtns") +
                             count_mishandled_prefixes(s, "circuit.r1cs");
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        dup2(saved[i], STDOUT_FILENO + i);
        close(saved[i]);
    }
    assert_int_equal(mishandlings, 0);
    assert_file_holds("printed", "");
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_handles_are_refused_and_outputs_cleared),
        cmocka_unit_test(null_outputs_and_inputs_are_refused),
        cmocka_unit_test(no_bytes_are_an_empty_input_and_not_a_path),
        cmocka_unit_test(options_out_of_range_give_no_context),
        cmocka_unit_test(bad_input_prints_nothing_and_leaves_nothing_open),
    };
    return cmocka_run_group_tests(tests, sample_create_small, sample_destroy);
}
