/* Witnesses and proofs from input JSON, with the circuit of examples/factors. */
#include "sample.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define FACTORS(extension) proofhouse_file(PH_SOURCE "/examples/factors." extension)
#define SHAPES proofhouse_file(PH_SOURCE "/tests/cli/data/shapes.wasm")
#define OPTIONS(...)                                                                               \
    (&(proofhouse_generator_options){sizeof(proofhouse_generator_options), __VA_ARGS__})
#define assert_ok(call) assert_int_equal((call), PROOFHOUSE_OK)

static const char ENDLESS[] = "{\"any\": 0, \"grid\": [0, 0, 0, 0, 0, 0], \"point\": [0, 0], "
                              "\"rounds\": 1000000000000000000000}";

static proofhouse_context *context;
static proofhouse_key *key;
static proofhouse_generator *shared; /* It has a tape and the .sym. */
static proofhouse_error error;
static char *vk;

static proofhouse_generator *open_generator(proofhouse_input wasm,
                                            const proofhouse_generator_options *options)
{
    proofhouse_generator *generator = NULL;
    assert_ok(proofhouse_generator_open(&generator, context, wasm, options, NULL, NULL));
    return generator;
}

static int set_up(void **state)
{
    assert_int_equal(sample_create_small(state), 0);
    context = ((sample *)*state)->context;
    assert_ok(proofhouse_setup(context, FACTORS("r1cs"), "factors.zkey", false, NULL, NULL));
    assert_ok(proofhouse_key_open(&key, context, proofhouse_file("factors.zkey"), NULL, NULL));
    assert_ok(proofhouse_export_vk(&vk, key, NULL));
    shared =
        open_generator(FACTORS("wasm"), OPTIONS(.records_tape = true, .symbols = FACTORS("sym")));
    return 0;
}

static int tear_down(void **state)
{
    proofhouse_generator_close(shared);
    proofhouse_free(vk);
    proofhouse_key_close(key);
    return sample_destroy(state);
}

/* Asserts that a failure leaves no results, and discards those of a success. */
static proofhouse_status calculate(const proofhouse_generator *generator, const char *json,
                                   const proofhouse_monitor *monitor)
{
    void *wtns = &error;
    size_t size = 1;
    const proofhouse_status status =
        proofhouse_calculate_witness(&wtns, &size, generator, text_input(json), monitor, &error);
    assert_int_equal(wtns != NULL, status == PROOFHOUSE_OK);
    assert_int_equal(size > 0, status == PROOFHOUSE_OK);
    proofhouse_free(wtns);
    return status;
}

/* It asserts nothing, so any thread may call it. */
static bool proves_product(unsigned a, unsigned b)
{
    char json[64], expected[32], *proof = NULL, *signals = NULL;
    snprintf(json, sizeof json, "{\"a\": %u, \"b\": %u}", a, b);
    snprintf(expected, sizeof expected, "[\n \"%u\"\n]\n", a * b);
    const bool is_right = proofhouse_fullprove(&proof, &signals, key, shared, text_input(json),
                                               NULL, NULL) == PROOFHOUSE_OK &&
                          strcmp(signals, expected) == 0 &&
                          proofhouse_verify(context, text_input(vk), text_input(signals),
                                            text_input(proof), NULL, NULL) == PROOFHOUSE_OK;
    proofhouse_free(proof);
    proofhouse_free(signals);
    return is_right;
}

static void the_witness_is_that_of_snarkjs_under_any_options(void **state)
{
    (void)state;
    const proofhouse_generator_options *cached = OPTIONS(.cache_folder = "tapes");
    const proofhouse_generator_options *options[] = {NULL, OPTIONS(.records_tape = true), cached,
                                                     cached};
    size_t expected_size, module_size, size;
    char *expected = read_file(FACTORS("wtns").name, &expected_size);
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++) {
        char *module = read_file(FACTORS("wasm").name, &module_size);
        proofhouse_generator *generator =
            open_generator(proofhouse_bytes("the module", module, module_size), options[i]);
        memset(module, 0, module_size);
        void *wtns = NULL;
        assert_ok(
            proofhouse_calculate_witness(&wtns, &size, generator, FACTORS("json"), NULL, NULL));
        assert_int_equal(size, expected_size);
        assert_memory_equal(wtns, expected, size);
        proofhouse_free(wtns);
        proofhouse_generator_close(generator);
        free(module);
    }
    assert_int_equal(count_entries("tapes"), 1);
    free(expected);
}

static void a_wrong_input_is_explained(void **state)
{
    (void)state;
    assert_int_equal(calculate(shared, "{\"a\": 3}", NULL), PROOFHOUSE_BAD_INPUT);
    assert_contains(error.message, "needs the input b");
    assert_int_equal(calculate(shared, "{\"a\": 3, \"b\": 1}", NULL), PROOFHOUSE_INVALID);
    assert_contains(error.message, "main.second");
}

static void null_arguments_are_refused(void **state)
{
    (void)state;
    proofhouse_generator *generator = shared;
    const proofhouse_input wasm = FACTORS("wasm"), json = FACTORS("json"),
                           none = proofhouse_file(NULL);
    char *proof = vk, *signals = vk;
    void *wtns = NULL;
    size_t size = 0;
    const proofhouse_status statuses[] = {
        proofhouse_generator_open(NULL, context, wasm, NULL, NULL, NULL),
        proofhouse_generator_open(&generator, NULL, wasm, NULL, NULL, NULL),
        proofhouse_generator_open(&generator, context, none, NULL, NULL, NULL),
        proofhouse_calculate_witness(NULL, &size, shared, json, NULL, NULL),
        proofhouse_calculate_witness(&wtns, NULL, shared, json, NULL, NULL),
        proofhouse_calculate_witness(&wtns, &size, shared, none, NULL, NULL),
        calculate(NULL, "{}", NULL),
        proofhouse_fullprove(NULL, &signals, key, shared, json, NULL, NULL),
        proofhouse_fullprove(&proof, NULL, key, shared, json, NULL, NULL),
        proofhouse_fullprove(&proof, &signals, NULL, shared, json, NULL, NULL),
        proofhouse_fullprove(&proof, &signals, key, NULL, json, NULL, NULL),
        proofhouse_fullprove(&proof, &signals, key, shared, none, NULL, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof statuses[0]; i++)
        assert_int_equal(statuses[i], PROOFHOUSE_BAD_ARGUMENT);
    assert_true(!generator && !proof && !signals);
    proofhouse_generator_close(NULL);
}

static void options_out_of_range_are_refused(void **state)
{
    (void)state;
    const proofhouse_generator_options *options[] = {
        &(proofhouse_generator_options){0}, OPTIONS(.timeout = -1), OPTIONS(.timeout = NAN),
        OPTIONS(.cache_folder = "")};
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++) {
        proofhouse_generator *generator = shared;
        assert_int_equal(
            proofhouse_generator_open(&generator, context, FACTORS("wasm"), options[i], NULL, NULL),
            PROOFHOUSE_BAD_ARGUMENT);
        assert_null(generator);
    }
}

static proofhouse_job *create_job(const proofhouse_generator *generator, const char *json)
{
    proofhouse_job *job = NULL;
    const proofhouse_job_options options = {.size = sizeof options, .generator = generator};
    assert_ok(proofhouse_job_create(&job, context, text_input(json), &options, NULL));
    return job;
}

static void a_job_says_whose_fault_a_failure_is(void **state)
{
    proofhouse_job *job = create_job(shared, "{\"a\": 3, \"b\": 5}");
    assert_int_equal(proofhouse_job_prove(job, ((sample *)*state)->key, NULL, &error),
                     PROOFHOUSE_BAD_INPUT);
    assert_contains(error.message, "do not belong together");
    assert_int_equal(proofhouse_job_result(job)->fault, PROOFHOUSE_KEY_FAULT);
    assert_ok(proofhouse_job_prove(job, key, NULL, NULL));
    assert_contains(proofhouse_job_result(job)->public_json, "\"15\"");
    proofhouse_job_cancel(job);
    assert_int_equal(proofhouse_job_prove(job, key, NULL, NULL), PROOFHOUSE_CANCELLED);
    proofhouse_job_destroy(job);

    job = create_job(shared, "{\"a\": 3, \"b\": 1}");
    assert_int_equal(proofhouse_job_prove(job, key, NULL, NULL), PROOFHOUSE_INVALID);
    assert_int_equal(proofhouse_job_result(job)->fault, PROOFHOUSE_INPUT_FAULT);
    proofhouse_job_destroy(job);
}

static bool count_down(void *user, double fraction)
{
    (void)fraction;
    return --*(int *)user > 0;
}

static void an_endless_loop_is_cancelled_or_times_out(void **state)
{
    (void)state;
    proofhouse_generator *generator = open_generator(SHAPES, NULL);
    int polls = 5;
    const proofhouse_monitor monitor = {.progress = count_down, .user = &polls};
    assert_int_equal(calculate(generator, ENDLESS, &monitor), PROOFHOUSE_CANCELLED);
    proofhouse_generator_close(generator);

    generator = open_generator(SHAPES, OPTIONS(.timeout = 0.01));
    assert_int_equal(calculate(generator, ENDLESS, NULL), PROOFHOUSE_BAD_INPUT);
    assert_contains(error.message, "timed out");
    proofhouse_generator_close(generator);
}

static void note_recording(void *user, const char *name, bool is_starting)
{
    *(bool *)user = is_starting && strcmp(name, "record tape") == 0;
}

static bool stop_if_recording(void *user, double fraction)
{
    (void)fraction;
    return !*(bool *)user;
}

static void cancelling_a_recording_leaves_nothing(void **state)
{
    (void)state;
    bool is_recording = false;
    const proofhouse_monitor monitor = {
        .phase = note_recording, .progress = stop_if_recording, .user = &is_recording};
    proofhouse_generator *generator = shared;
    assert_int_equal(proofhouse_generator_open(&generator, context, FACTORS("wasm"),
                                               OPTIONS(.cache_folder = "cancelled"), &monitor,
                                               NULL),
                     PROOFHOUSE_CANCELLED);
    assert_null(generator);
    assert_int_equal(count_entries("cancelled"), 0);
}

typedef struct {
    pthread_t thread;
    unsigned factor;
    bool is_right;
} client;

static void *serve(void *argument)
{
    client *c = argument;
    c->is_right = proves_product(c->factor, 3) && !proves_product(c->factor, 1) &&
                  proves_product(7, c->factor);
    return NULL;
}

static void threads_share_a_generator(void **state)
{
    (void)state;
    enum { CLIENTS = 6 };
    client clients[CLIENTS];
    for (unsigned i = 0; i < CLIENTS; i++) {
        clients[i].factor = 1000 + i;
        assert_int_equal(pthread_create(&clients[i].thread, NULL, serve, &clients[i]), 0);
    }
    for (size_t i = 0; i < CLIENTS; i++)
        pthread_join(clients[i].thread, NULL);
    for (size_t i = 0; i < CLIENTS; i++)
        assert_true(clients[i].is_right);
}

static void check_compares_a_key_with_a_circuit(void **state)
{
    (void)state;
    assert_ok(proofhouse_check(context, CIRCUIT, KEY, NULL, NULL));
    assert_int_equal(proofhouse_check(context, FACTORS("r1cs"), KEY, NULL, &error),
                     PROOFHOUSE_INVALID);
    assert_contains(error.message, "key.zkey was not made from");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_witness_is_that_of_snarkjs_under_any_options),
        cmocka_unit_test(a_wrong_input_is_explained),
        cmocka_unit_test(null_arguments_are_refused),
        cmocka_unit_test(options_out_of_range_are_refused),
        cmocka_unit_test(a_job_says_whose_fault_a_failure_is),
        cmocka_unit_test(an_endless_loop_is_cancelled_or_times_out),
        cmocka_unit_test(cancelling_a_recording_leaves_nothing),
        cmocka_unit_test(threads_share_a_generator),
        cmocka_unit_test(check_compares_a_key_with_a_circuit),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
