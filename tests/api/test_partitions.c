/* A job of several tasks, which the engine's threads run while the caller waits. */
#include "letters_scheme.h"
#include "sample.h"

#include <pthread.h>

static const char PANGRAM[] = "thequickbrownfoxjumpsoverthelazydog";

static proofhouse_context *context;
static proofhouse_key *key;

static int open_key(void **state)
{
    (void)state;
    return proofhouse_context_create(&context, 2, NULL, NULL) ||
           proofhouse_key_open(&key, context, LETTERS_KEY, NULL, NULL);
}

static int close_key(void **state)
{
    (void)state;
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return 0;
}

typedef struct {
    proofhouse_job *job;
    pthread_t caller;
    unsigned cancel_in; /* A phase, counting from 1. */
    unsigned phases;
    const char *open_phase;
    const char *last_phase;
    unsigned broken_promises;
} watch;

static void on_phase(void *user, const char *name, bool is_starting)
{
    watch *w = user;
    const proofhouse_result *result = proofhouse_job_result(w->job);
    w->broken_promises += !pthread_equal(pthread_self(), w->caller);
    w->broken_promises += w->open_phase != (is_starting ? NULL : name);
    w->broken_promises += result->partitions_proved > result->partitions;
    w->open_phase = is_starting ? name : NULL;
    w->last_phase = name;
    if (is_starting && ++w->phases == w->cancel_in)
        proofhouse_job_cancel(w->job);
}

/* The caller destroys the watch's job. */
static proofhouse_status prove(watch *w, const char *letters, unsigned first, unsigned count)
{
    const proofhouse_job_options options = {
        .size = sizeof options, .first_partition = first, .partition_count = count};
    assert_int_equal(proofhouse_job_create(&w->job, context, text_input(letters), &options, NULL),
                     PROOFHOUSE_OK);
    w->caller = pthread_self();
    const proofhouse_status status = proofhouse_job_prove(
        w->job, key, &(proofhouse_monitor){.phase = on_phase, .user = w}, NULL);
    assert_int_equal(w->broken_promises, 0);
    assert_null(w->open_phase);
    return status;
}

static void expect_proof(unsigned first, unsigned count, const char *expected)
{
    watch w = {0};
    assert_int_equal(prove(&w, PANGRAM, first, count), PROOFHOUSE_OK);
    const proofhouse_result *result = proofhouse_job_result(w.job);
    assert_string_equal(result->proof, expected);
    assert_int_equal(result->partitions, strlen(expected));
    assert_int_equal(result->partitions_proved, strlen(expected));
    assert_string_equal(w.last_phase, "combine");
    proofhouse_job_destroy(w.job);
}

static void the_chosen_partitions_are_combined_in_order(void **state)
{
    (void)state;
    expect_proof(0, 0, "THEQUICKBROWNFOXJUMPSOVERTHELAZYDOG");
    expect_proof(8, 5, "BROWN");
    expect_proof(32, 0, "DOG");
}

static void a_fault_in_the_last_task_leaves_no_proof(void **state)
{
    (void)state;
    watch w = {0};
    assert_int_equal(prove(&w, "abc!", 0, 0), PROOFHOUSE_INVALID);
    assert_null(proofhouse_job_result(w.job)->proof);
    proofhouse_job_destroy(w.job);
}

static void a_job_can_be_cancelled_in_any_task(void **state)
{
    (void)state;
    enum { TASKS = 3 };
    for (unsigned phase = 1; phase <= TASKS + 1; phase++) {
        watch w = {.cancel_in = phase};
        assert_int_equal(prove(&w, "abcdefghi", 0, 0), PROOFHOUSE_CANCELLED);
        assert_int_equal(w.phases, phase);
        assert_null(proofhouse_job_result(w.job)->proof);
        proofhouse_job_destroy(w.job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_chosen_partitions_are_combined_in_order),
        cmocka_unit_test(a_fault_in_the_last_task_leaves_no_proof),
        cmocka_unit_test(a_job_can_be_cancelled_in_any_task),
    };
    return cmocka_run_group_tests(tests, open_key, close_key);
}
