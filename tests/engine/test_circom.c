/* Real proofs through the engine: the key folder, the generator and input JSON. */
#include "engine/engine.h"
#include "engine/intake.h"
#include "engine/keyring.h"
#include "sample.h"

#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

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
    json_t *result;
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
           ph_keyring_create(&bench.ring, bench.engine, ".", &error) != PH_OK;
}

static int close_bench(void **state)
{
    ph_keyring_destroy(bench.ring);
    ph_engine_destroy(bench.engine);
    ph_pool_destroy(bench.pool);
    return sample_destroy(state);
}

static void on_proved(void *user, unsigned partition, const ph_proved *proved,
                      const ph_times *times)
{
    (void)partition, (void)times;
    ((outcome *)user)->result = ph_circom_scheme.present(proved, 1);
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

static void run(outcome *o, ph_key *key, ph_input_kind kind, const char *path, double timeout)
{
    *o = (outcome){0};
    sem_init(&o->has_ended, 0, 0);
    ph_order order = {.name = "job",
                      .key = key,
                      .partitions = 1,
                      .statement = {kind, .generator = ph_keyring_generator(bench.ring, "key"),
                                    .generator_timeout = timeout},
                      .proved = on_proved,
                      .finished = on_finished,
                      .user = o};
    assert_int_equal(ph_input_open(&order.statement.file, path, &o->error), PH_OK);
    assert_int_equal(ph_engine_submit(bench.engine, NULL, &order, &o->error), PH_OK);
    sem_wait(&o->has_ended);
    sem_destroy(&o->has_ended);
}

static proofhouse_status verify(const sample *s, outcome *o)
{
    assert_int_equal(o->status, PH_OK);
    char *proof = json_dumps(json_object_get(o->result, "proof"), 0);
    char *signals = json_dumps(json_object_get(o->result, "public"), 0);
    const proofhouse_status status = proofhouse_verify(
        s->context, text_input(s->vk), text_input(signals), text_input(proof), NULL, NULL);
    free(proof);
    free(signals);
    json_decref(o->result);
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
    run(&o, old, PH_WITNESS_INPUT, "witness.wtns", 0);
    assert_int_equal(verify(s, &o), PROOFHOUSE_OK);
    run(&o, new, PH_WITNESS_INPUT, "witness.wtns", 0);
    assert_int_equal(verify(s, &o), PROOFHOUSE_INVALID);
    json_t *list = ph_keyring_list(bench.ring);
    assert_int_equal(json_array_size(list), 2);
    assert_true(json_is_true(json_object_get(json_array_get(list, 0), "resident")));
    json_decref(list);
    ph_key_release(old);
    ph_key_release(new);
}

static void a_name_cannot_leave_the_folder(void **state)
{
    (void)state;
    assert_int_equal(mkdir("inner", 0700), 0);
    ph_keyring *inner = NULL;
    ph_key *key = NULL;
    ph_error error;
    assert_int_equal(ph_keyring_create(&inner, bench.engine, "inner", &error), PH_OK);
    assert_int_equal(ph_keyring_find(inner, &key, "../key", &error), PH_BAD_ARGUMENT);
    assert_null(ph_keyring_generator(inner, "../../../../../../../../bin/sh"));
    ph_keyring_destroy(inner);
    rmdir("inner");
}

static void the_generator_is_the_synthesis_stage(void **state)
{
    ph_key *key = find("key");
    outcome o;
    setenv("A_TOKEN", "hush", 1);
    write_program("key",
                  "test -z \"$A_TOKEN\" && cmp \"$1\" circuit.r1cs && cat witness.wtns > \"$2\"");
    run(&o, key, PH_SIGNALS_INPUT, "circuit.r1cs", 60);
    assert_int_equal(verify(*state, &o), PROOFHOUSE_OK);
    static const char *const faults[][2] = {
        {"echo 12345 >&2; exit 3", "exited with status 3"},
        {"echo nonsense > \"$2\"", "the generator's witness"},
        {"sleep 600", "timed out after 0.05 s"},
    };
    for (size_t i = 0; i < PH_LENGTH(faults); i++) {
        write_program("key", faults[i][0]);
        run(&o, key, PH_SIGNALS_INPUT, "circuit.r1cs", i == 2 ? 0.05 : 60);
        assert_non_null(strstr(o.error.message, faults[i][1]));
        assert_null(strstr(o.error.message, "12345"));
    }
    ph_key_release(key);
}

static void expect_quoted(const char *text, ph_status status, const char *expected)
{
    ph_input body;
    ph_error error;
    int out = -1;
    assert_int_equal(ph_input_borrow(&body, "it", text, strlen(text), &error), PH_OK);
    assert_int_equal(ph_open_secret_file(&out, &error), PH_OK);
    assert_int_equal(ph_quote_signals(out, &body, &error), status);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replaced_key_serves_new_jobs_and_the_old_one_its_own),
        cmocka_unit_test(a_name_cannot_leave_the_folder),
        cmocka_unit_test(the_generator_is_the_synthesis_stage),
        cmocka_unit_test(numbers_are_quoted_digit_for_digit),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
