/* Real proofs through the engine: the key folder, the generator, input JSON, and who is blamed. */
#include "api/schemes.h"
#include "base/temporary.h"
#include "circom/signals.h"
#include "engine/engine.h"
#include "engine/keyring.h"
#include "filecoin/common/params.h"
#include "sample.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    ph_pool *pool;
    ph_backend_choice backends;
    ph_engine *engine;
    ph_keyring *ring;
} bench;

typedef struct {
    sem_t has_ended;
    ph_status status;
    ph_error error;
    ph_result result;
} outcome;

static int open_bench(void **state)
{
    ph_error error;
    if (sample_create_small(state) != 0 || ph_pool_create(&bench.pool, 2, &error) != PH_OK ||
        ph_backend_select(&bench.backends, "auto", &error) != PH_OK)
        return -1;
    const ph_engine_settings settings = {bench.pool, &bench.backends, .budget = 1 << 30,
                                         .keeps_keys = true};
    return ph_engine_create(&bench.engine, &settings, &error) != PH_OK ||
           ph_keyring_create(&bench.ring, bench.engine, ph_schemes, ".", &error) != PH_OK;
}

static int close_bench(void **state)
{
    ph_keyring_destroy(bench.ring);
    ph_engine_destroy(bench.engine);
    ph_pool_destroy(bench.pool);
    return sample_destroy(state);
}

static void on_proved(void *user, unsigned partition, const ph_result *result,
                      const ph_times *times)
{
    (void)partition, (void)times;
    ph_result_copy(&((outcome *)user)->result, result, &(ph_error){""});
}

static void on_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    (void)times;
    outcome *o = user;
    o->status = ph_fail(&o->error, status, "%s", message);
    sem_post(&o->has_ended);
}

static ph_key *find(const char *name)
{
    ph_key *key = NULL;
    assert_int_equal(ph_keyring_find(bench.ring, &key, name, &(ph_error){""}), PH_OK);
    return key;
}

#define UNTRUSTED ((ph_key_digest){""})

/* Every key gets the generator that is called "key". */
static void run(outcome *o, ph_key *key, const char *path, ph_key_digest digest, double timeout)
{
    *o = (outcome){0};
    sem_init(&o->has_ended, 0, 0);
    const ph_key_stem stem = ph_keyring_stem(bench.ring, "key");
    ph_submission submission = {.name = "job",
                                .key = key,
                                .key_digest = digest,
                                .proved = on_proved,
                                .finished = on_finished,
                                .user = o};
    ph_input input;
    assert_int_equal(ph_input_open(&input, path, &o->error), PH_OK);
    assert_int_equal(ph_statement_parse(&submission.statement, ph_key_describe(key)->scheme, &input,
                                        (ph_statement_context){.key_stem = stem.text,
                                                               .generator_timeout = timeout},
                                        &o->error),
                     PH_OK);
    assert_int_equal(ph_engine_submit(bench.engine, &(ph_ticket){0}, &submission, &o->error),
                     PH_OK);
    ph_statement_release(submission.statement);
    sem_wait(&o->has_ended);
    sem_destroy(&o->has_ended);
}

static proofhouse_status verify(const sample *s, outcome *o)
{
    assert_int_equal(o->status, PH_OK);
    const proofhouse_status status =
        proofhouse_verify(s->context, text_input(s->vk), text_input(o->result.public_json),
                          text_input((const char *)o->result.proof), NULL, NULL);
    ph_result_free(&o->result);
    return status;
}

static void write_program(const char *path, const char *body)
{
    FILE *file = fopen(path, "we");
    fprintf(file, "#!/bin/sh\n%s\n", body);
    fclose(file);
    assert_int_equal(chmod(path, 0700), 0);
}

static void a_replaced_key_serves_new_jobs_and_the_old_one_its_own(void **state)
{
    const sample *s = *state;
    assert_int_equal(link("key.zkey", "changing.zkey"), 0);
    ph_key *old = find("changing");
    assert_int_equal(proofhouse_setup(s->context, CIRCUIT, "changing.zkey", true, NULL, NULL),
                     PROOFHOUSE_OK);
    ph_key *new = find("changing");
    assert_string_not_equal(ph_key_describe(old)->fingerprint, ph_key_describe(new)->fingerprint);
    outcome o;
    run(&o, old, "witness.wtns", UNTRUSTED, 0);
    assert_int_equal(verify(s, &o), PROOFHOUSE_OK);
    run(&o, new, "witness.wtns", UNTRUSTED, 0);
    assert_int_equal(verify(s, &o), PROOFHOUSE_INVALID);
    json_t *list = ph_keyring_list(bench.ring);
    assert_int_equal(json_array_size(list), 2);
    assert_true(json_is_true(json_object_get(json_array_get(list, 0), "resident")));
    json_decref(list);
    ph_key_release(old);
    ph_key_release(new);
}

static void a_key_that_is_held_stays_open_while_idle_ones_are_closed(void **state)
{
    (void)state;
    enum { IDLE_KEYS = 4, COPIES = 100 };
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    const struct rlimit low = {IDLE_KEYS * PH_DESCRIPTORS_PER_IDLE_KEY, before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &low), 0);
    ph_key *held = find("key");
    for (int i = 0; i < COPIES; i++) {
        char name[16], path[32];
        snprintf(name, sizeof name, "copy%d", i);
        snprintf(path, sizeof path, "%s.zkey", name);
        assert_int_equal(symlink("key.zkey", path), 0);
        ph_key_release(find(name));
        unlink(path);
    }
    setrlimit(RLIMIT_NOFILE, &before);
    ph_key *again = find("key");
    assert_ptr_equal(again, held);
    ph_key_release(again);
    ph_key_release(held);
}

static void a_name_cannot_leave_the_folder(void **state)
{
    (void)state;
    assert_int_equal(mkdir("inner", 0700), 0);
    ph_keyring *inner = NULL;
    ph_key *key = NULL;
    ph_error error;
    assert_int_equal(ph_keyring_create(&inner, bench.engine, ph_schemes, "inner", &error), PH_OK);
    assert_int_equal(ph_keyring_find(inner, &key, "../key", &error), PH_NOT_FOUND);
    assert_string_equal(ph_keyring_stem(inner, "../key").text, "");
    ph_keyring_destroy(inner);
    rmdir("inner");
}

static void the_generator_is_the_synthesis_stage(void **state)
{
    ph_key *key = find("key");
    outcome o;
    setenv("A_TOKEN", "hush", 1);
    write_text("signals.json", "{\"x\":\"7\"}");
    write_program("key",
                  "test -z \"$A_TOKEN\" && cmp \"$1\" signals.json && cat witness.wtns > \"$2\"");
    run(&o, key, "signals.json", UNTRUSTED, 60);
    assert_int_equal(verify(*state, &o), PROOFHOUSE_OK);
    ph_key_release(key);
}

static void expect_generator(const char *body, double timeout, ph_status status, const char *said)
{
    ph_key *key = find("key");
    outcome o;
    write_text("signals.json", "{}");
    write_program("key", body);
    run(&o, key, "signals.json", UNTRUSTED, timeout);
    ph_key_release(key);
    assert_contains(o.error.message, said);
    assert_int_equal(o.status, status);
    assert_null(strstr(o.error.message, "12345"));
}

static void only_a_generators_refusal_is_the_inputs_fault(void **state)
{
    (void)state;
    assert_int_equal(ph_fault_of(PH_GENERATOR_ERROR), PH_MACHINE_FAULT);
    expect_generator("echo 12345 >&2; exit 3", 60, PH_INVALID, "exited with status 3");
    expect_generator("kill -ABRT $$", 60, PH_INVALID, "a failed assertion");
    expect_generator("echo nonsense > \"$2\"", 60, PH_GENERATOR_ERROR, "the generator's witness");
    expect_generator("sleep 600", 0.05, PH_GENERATOR_ERROR, "timed out after 0.05 s");
    expect_generator("kill -KILL $$", 60, PH_GENERATOR_ERROR, "killed by signal 9");
    expect_generator("sh -c 'kill -TERM $$'; exit $?", 60, PH_GENERATOR_ERROR, "by signal 15");
    expect_generator("./absent", 60, PH_GENERATOR_ERROR, "exited with status 127");

    static const char reads_data[] = "cat \"$0.dat\"; kill -ABRT $$";
    expect_generator(reads_data, 60, PH_GENERATOR_ERROR, "key.dat is missing");
    write_text("key.dat", "constants");
    expect_generator(reads_data, 60, PH_INVALID, "a failed assertion");
}

static ph_key_digest digest_of(ph_key *key)
{
    static atomic_bool never_cancelled;
    ph_key_digest digest;
    assert_int_equal(ph_key_find_digest(&digest, key, &never_cancelled, &(ph_error){""}), PH_OK);
    return digest;
}

static void a_damaged_key_is_blamed_only_by_a_digest(void **state)
{
    write_damaged_key("damaged.zkey");
    ph_key *whole = find("key");
    ph_key *damaged = find("damaged");
    const ph_key_digest trusted = digest_of(whole);
    outcome o;
    run(&o, damaged, "witness.wtns", UNTRUSTED, 0);
    assert_int_equal(o.status, PH_INVALID);
    assert_contains(o.error.message, "witness.wtns does not satisfy");
    assert_contains(o.error.message, "or else that key is damaged");
    assert_int_equal(ph_key_check_history(damaged, &trusted, &o.error), PH_OK);

    run(&o, damaged, "witness.wtns", trusted, 0);
    assert_int_equal(o.status, PH_BAD_KEY);
    assert_contains(o.error.message, "damaged.zkey");
    assert_int_equal(ph_key_check_history(damaged, &trusted, &o.error), PH_BAD_KEY);
    run(&o, whole, "witness.wtns", trusted, 0);
    assert_int_equal(verify(*state, &o), PROOFHOUSE_OK);
    ph_key_release(whole);
    ph_key_release(damaged);
}

static void an_equal_digest_leaves_the_input_to_blame(void **state)
{
    (void)state;
    write_wrong_witness("wrong.wtns");
    ph_key *key = find("key");
    const ph_key_digest trusted = digest_of(key);
    outcome o;
    run(&o, key, "wrong.wtns", trusted, 0);
    assert_int_equal(o.status, PH_INVALID);
    assert_contains(o.error.message, "wrong.wtns does not satisfy");
    assert_contains(o.error.message, "Two copies of that key agree");
    assert_int_equal(ph_key_check_history(key, &trusted, &o.error), PH_OK);
    ph_key_release(key);
}

/* Only the count of public inputs is filled in. */
static void write_parameters(const char *path, uint16_t inputs)
{
    uint8_t start[PH_CONSTANT_BYTES + 4] = {0};
    start[sizeof start - 2] = (uint8_t)(inputs >> 8);
    start[sizeof start - 1] = (uint8_t)inputs;
    write_bytes(path, start, sizeof start);
}

static void parameters_for_another_circuit_are_not_taken_for_porep(void **state)
{
    const sample *s = *state;
    enum { POREP_2KIB_INPUTS = 40, UNKNOWN_INPUTS = 24 };
    write_parameters("filecoin/sealing.params", POREP_2KIB_INPUTS);
    write_parameters("filecoin/other.params", UNKNOWN_INPUTS);
    ph_keyring *ring = NULL;
    ph_key *key = NULL;
    ph_error error;
    assert_int_equal(ph_keyring_create(&ring, bench.engine, ph_schemes, "filecoin", &error), PH_OK);
    json_t *list = ph_keyring_list(ring);
    const char *name = NULL, *scheme = NULL;
    assert_int_equal(json_unpack(list, "[{ss ss}!]", "name", &name, "scheme", &scheme), 0);
    assert_string_equal(name, "sealing");
    assert_string_equal(scheme, "porep");
    json_decref(list);
    assert_int_equal(ph_keyring_find(ring, &key, "other", &error), PH_BAD_KEY);
    assert_contains(error.message, "a kind of proof that this version cannot make");
    ph_keyring_destroy(ring);

    proofhouse_key *opened = NULL;
    proofhouse_error said;
    assert_int_equal(proofhouse_key_open(&opened, s->context,
                                         proofhouse_file("filecoin/other.params"), NULL, &said),
                     PROOFHOUSE_BAD_INPUT);
    assert_contains(said.message, "a kind of proof that this version cannot make");
}

static void expect_quoted(const char *text, ph_status status, const char *expected)
{
    ph_input body;
    ph_error error;
    int out = -1;
    assert_int_equal(ph_input_borrow(&body, "it", text, strlen(text), &error), PH_OK);
    assert_int_equal(ph_open_temporary(&out, &error), PH_OK);
    assert_int_equal(ph_quote_signals(out, &body, NULL, &error), status);
    char written[256] = "";
    assert_true(pread(out, written, sizeof written - 1, 0) >= 0);
    assert_string_equal(status == PH_OK ? written : error.message, expected);
    close(out);
    ph_input_close(&body);
}

static void numbers_are_quoted_digit_for_digit(void **state)
{
    (void)state;
    expect_quoted("\xef\xbb\xbf{\"a\": [9007199254740993, -1, true], \"b\": {\"c\": \"0x1f\"}}\r\n",
                  PH_OK, "{\"a\":[\"9007199254740993\",\"-1\",\"1\"],\"b\":{\"c\":\"0x1f\"}}");
    expect_quoted("{\"a\": 1e30}", PH_BAD_INPUT,
                  "it, byte 10: a signal is an integer, with no point and no exponent");
    expect_quoted("{\"a\": null}", PH_BAD_INPUT, "it, byte 10: a signal cannot be null");
    expect_quoted("[1]", PH_BAD_INPUT, "it, byte 1: an object of signals was expected");
    expect_quoted("{\"a\": 12345", PH_BAD_INPUT, "it, byte 11: the JSON ends too early");
    expect_quoted("{} 12345 ", PH_BAD_INPUT, "it, byte 8: not valid JSON in UTF-8");
}

/* Quotes {"a":[1,1,...,1]} in UTF-16. `size` is a multiple of 4, or 2 more for a final space. */
static ph_status quote_utf16(size_t size, ph_error *error)
{
    static const char start[] = "{\"a\": [";
    const size_t length = size / 4 * 2;
    char *text = calloc(size, 1);
    assert_non_null(text);
    for (size_t i = 0; i < size / 2; i++) {
        const char *from = i < strlen(start) ? &start[i]
                           : i < length - 2  ? &",1"[i % 2]
                                             : &"]} "[i - (length - 2)];
        text[2 * i] = *from;
    }
    ph_input body;
    int out = -1;
    assert_int_equal(ph_input_borrow(&body, "it", text, size, error), PH_OK);
    assert_int_equal(ph_open_temporary(&out, error), PH_OK);
    const ph_status status = ph_quote_signals(out, &body, NULL, error);
    close(out);
    ph_input_close(&body);
    free(text);
    return status;
}

static void utf16_is_read_up_to_a_limit(void **state)
{
    (void)state;
    ph_error error;
    assert_int_equal(quote_utf16(PH_MOST_UTF16_SIGNAL_BYTES, &error), PH_OK);
    assert_int_equal(quote_utf16(PH_MOST_UTF16_SIGNAL_BYTES + 2, &error), PH_BAD_INPUT);
    assert_contains(error.message, "Save it as UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replaced_key_serves_new_jobs_and_the_old_one_its_own),
        cmocka_unit_test(a_key_that_is_held_stays_open_while_idle_ones_are_closed),
        cmocka_unit_test(a_name_cannot_leave_the_folder),
        cmocka_unit_test(the_generator_is_the_synthesis_stage),
        cmocka_unit_test(only_a_generators_refusal_is_the_inputs_fault),
        cmocka_unit_test(a_damaged_key_is_blamed_only_by_a_digest),
        cmocka_unit_test(an_equal_digest_leaves_the_input_to_blame),
        cmocka_unit_test(parameters_for_another_circuit_are_not_taken_for_porep),
        cmocka_unit_test(numbers_are_quoted_digit_for_digit),
        cmocka_unit_test(utf16_is_read_up_to_a_limit),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
