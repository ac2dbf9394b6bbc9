/* A circom proof through a job: its result, whose fault a failure is, and cancelling. */
#include "sample.h"

#include <pthread.h>
#include <stdlib.h>

static proofhouse_job *create(const sample *s, const char *witness)
{
    proofhouse_job *job = NULL;
    assert_int_equal(proofhouse_job_create(&job, s->context, proofhouse_file(witness), NULL, NULL),
                     PROOFHOUSE_OK);
    return job;
}

static proofhouse_key *open_key(const sample *s, const char *path)
{
    proofhouse_key *key = NULL;
    assert_int_equal(proofhouse_key_open(&key, s->context, proofhouse_file(path), NULL, NULL),
                     PROOFHOUSE_OK);
    return key;
}

static void expect_failure(proofhouse_job *job, const proofhouse_key *key, proofhouse_status status,
                           proofhouse_fault fault, const char *said)
{
    proofhouse_error error;
    const proofhouse_status found = proofhouse_job_prove(job, key, NULL, &error);
    assert_contains(error.message, said);
    assert_int_equal(found, status);
    const proofhouse_result *result = proofhouse_job_result(job);
    assert_int_equal(result->fault, fault);
    assert_true(!result->proof && !result->public_json && result->partitions_proved == 0);
}

static void expect_proof(const sample *s, proofhouse_job *job)
{
    assert_int_equal(proofhouse_job_prove(job, s->key, NULL, NULL), PROOFHOUSE_OK);
    const proofhouse_result *result = proofhouse_job_result(job);
    assert_int_equal(result->fault, PROOFHOUSE_NO_FAULT);
    assert_true(result->partitions == 1 && result->partitions_proved == 1);
    assert_int_equal(result->proof_size, strlen(result->proof));
    assert_string_equal(result->public_json, public_for(SAMPLE_X).text);
    assert_int_equal(proofhouse_verify(s->context, text_input(s->vk),
                                       text_input(result->public_json), text_input(result->proof),
                                       NULL, NULL),
                     PROOFHOUSE_OK);
}

static void a_job_that_a_key_failed_can_be_proved_under_another(void **state)
{
    const sample *s = *state;
    proofhouse_job *job = create(s, "witness.wtns");
    expect_proof(s, job);
    write_damaged_key("damaged.zkey");
    proofhouse_key *damaged = open_key(s, "damaged.zkey");
    expect_failure(job, damaged, PROOFHOUSE_INVALID, PROOFHOUSE_INPUT_FAULT,
                   "or else that key is damaged");

    /* The same stretch now has points that are off the curve. */
    size_t size = 0;
    char *whole = read_file("key.zkey", &size);
    char *bytes = read_file("damaged.zkey", NULL);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(bytes[i] == whole[i] ? whole[i] : 1);
    write_bytes("damaged.zkey", bytes, size);
    expect_failure(job, damaged, PROOFHOUSE_BAD_INPUT, PROOFHOUSE_KEY_FAULT, "damaged.zkey");
    free(bytes);
    free(whole);
    proofhouse_key_close(damaged);
    expect_proof(s, job);
    proofhouse_job_destroy(job);
}

static void a_wrong_input_is_the_inputs_fault(void **state)
{
    const sample *s = *state;
    write_wrong_witness("wrong.wtns");
    proofhouse_job *job = create(s, "wrong.wtns");
    expect_failure(job, s->key, PROOFHOUSE_INVALID, PROOFHOUSE_INPUT_FAULT, "does not satisfy");
    proofhouse_job_destroy(job);
    job = create(s, "circuit.r1cs");
    expect_failure(job, s->key, PROOFHOUSE_BAD_INPUT, PROOFHOUSE_INPUT_FAULT, "a witness (.wtns)");
    proofhouse_job_destroy(job);
}

static void misuse_is_refused(void **state)
{
    const sample *s = *state;
    sample other = {0};
    assert_int_equal(proofhouse_context_create(&other.context, 1, NULL, NULL), PROOFHOUSE_OK);
    proofhouse_job *job = create(&other, "witness.wtns");
    expect_failure(job, s->key, PROOFHOUSE_BAD_ARGUMENT, PROOFHOUSE_INPUT_FAULT, "contexts");
    expect_failure(job, NULL, PROOFHOUSE_BAD_ARGUMENT, PROOFHOUSE_INPUT_FAULT, "null");
    proofhouse_key *key = s->key;
    assert_int_equal(proofhouse_job_open_key(&key, job, KEY, NULL, NULL), PROOFHOUSE_BAD_INPUT);
    assert_null(key);
    assert_int_equal(proofhouse_job_open_key(NULL, job, KEY, NULL, NULL), PROOFHOUSE_BAD_ARGUMENT);
    proofhouse_job_destroy(job);
    proofhouse_context_destroy(other.context);

    assert_int_equal(proofhouse_job_create(&job, NULL, WITNESS, NULL, NULL),
                     PROOFHOUSE_BAD_ARGUMENT);
    assert_null(job);
    assert_int_equal(proofhouse_job_prove(NULL, s->key, NULL, NULL), PROOFHOUSE_BAD_ARGUMENT);
    assert_int_equal(proofhouse_job_verify(NULL, KEY, KEY, NULL, NULL), PROOFHOUSE_BAD_ARGUMENT);
    assert_null(proofhouse_job_result(NULL));
    proofhouse_job_cancel(NULL);
    proofhouse_job_destroy(NULL);
}

typedef struct {
    proofhouse_job *job;
    unsigned cancel_in; /* A phase, counting from 1. */
    unsigned phases;
} watch;

static void *cancel(void *job)
{
    proofhouse_job_cancel(job);
    return NULL;
}

/* The monitor only chooses the moment. It has no `progress`, so it cannot cancel by itself. */
static void on_phase(void *user, const char *name, bool is_starting)
{
    (void)name;
    watch *w = user;
    pthread_t other;
    if (is_starting && ++w->phases == w->cancel_in &&
        pthread_create(&other, NULL, cancel, w->job) == 0)
        pthread_join(other, NULL);
}

static unsigned prove_watched(const sample *s, unsigned cancel_in)
{
    watch w = {create(s, "witness.wtns"), cancel_in, 0};
    const proofhouse_monitor monitor = {.phase = on_phase, .user = &w};
    assert_int_equal(proofhouse_job_prove(w.job, s->key, &monitor, NULL),
                     cancel_in ? PROOFHOUSE_CANCELLED : PROOFHOUSE_OK);
    if (cancel_in)
        expect_failure(w.job, s->key, PROOFHOUSE_CANCELLED, PROOFHOUSE_NO_FAULT, "cancelled");
    proofhouse_job_destroy(w.job);
    return w.phases;
}

static void another_thread_can_cancel_in_any_phase(void **state)
{
    const unsigned phases = prove_watched(*state, 0);
    assert_true(phases >= 2);
    for (unsigned phase = 1; phase <= phases; phase++)
        assert_int_equal(prove_watched(*state, phase), phase);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_that_a_key_failed_can_be_proved_under_another),
        cmocka_unit_test(a_wrong_input_is_the_inputs_fault),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(another_thread_can_cancel_in_any_phase),
    };
    return cmocka_run_group_tests(tests, sample_create_small, sample_destroy);
}
