/* The options of contexts and jobs: their sizes, the memory limit and resident keys. */
#include "base/limit.h"
#include "sample.h"

#include <stdlib.h>
#include <unistd.h>

static proofhouse_status create_context(const void *options, unsigned *threads)
{
    proofhouse_context *context = NULL;
    const proofhouse_status status = proofhouse_context_create_with(&context, options, NULL);
    assert_int_equal(context != NULL, status == PROOFHOUSE_OK);
    *threads = proofhouse_context_threads(context);
    proofhouse_context_destroy(context);
    return status;
}

static void context_options_may_come_from_a_newer_header(void **state)
{
    (void)state;
    struct {
        proofhouse_options known;
        uint64_t added;
    } newer = {{.size = sizeof newer, .threads = 5}, 0};
    unsigned threads = 0;
    assert_int_equal(create_context(&newer, &threads), PROOFHOUSE_OK);
    assert_int_equal(threads, 5);
    newer.added = 1;
    assert_int_equal(create_context(&newer, &threads), PROOFHOUSE_BAD_ARGUMENT);
    newer.known.size = sizeof newer.known;
    assert_int_equal(create_context(&newer, &threads), PROOFHOUSE_OK);
    assert_int_equal(create_context(NULL, &threads), PROOFHOUSE_OK);

    const size_t impossible[] = {0, offsetof(proofhouse_options, precompute_memory) - 1, SIZE_MAX};
    for (size_t i = 0; i < sizeof impossible / sizeof impossible[0]; i++)
        assert_int_equal(create_context(&impossible[i], &threads), PROOFHOUSE_BAD_ARGUMENT);
}

static proofhouse_status prove_with(const sample *s, const void *options, proofhouse_error *error)
{
    proofhouse_job *job = NULL;
    proofhouse_status status = proofhouse_job_create(&job, s->context, WITNESS, options, error);
    assert_int_equal(job != NULL, status == PROOFHOUSE_OK);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_prove(job, s->key, NULL, error);
    proofhouse_job_destroy(job);
    return status;
}

static void job_options_may_come_from_a_newer_header(void **state)
{
    struct {
        proofhouse_job_options known;
        uint64_t added;
    } newer = {{.size = sizeof newer, .partition_count = 1}, 0};
    proofhouse_error error;
    assert_int_equal(prove_with(*state, &newer, &error), PROOFHOUSE_OK);
    newer.known.first_partition = 1;
    assert_int_equal(prove_with(*state, &newer, &error), PROOFHOUSE_BAD_ARGUMENT);
    assert_contains(error.message, "there is no partition \"1\"");
    newer.added = 1;
    assert_int_equal(prove_with(*state, &newer, &error), PROOFHOUSE_BAD_ARGUMENT);
    assert_contains(error.message, "needs a newer libproofhouse");
    assert_int_equal(prove_with(*state, &(size_t){sizeof newer.known - 1}, &error),
                     PROOFHOUSE_BAD_ARGUMENT);
    assert_contains(error.message, "`size`");
}

/* The copy has the verification key of `s`, and a context and a key of its own. */
static sample reopen(const sample *s, proofhouse_options options, const char *key_path)
{
    sample copy = {.vk = s->vk};
    options.size = sizeof options;
    assert_int_equal(proofhouse_context_create_with(&copy.context, &options, NULL), PROOFHOUSE_OK);
    assert_int_equal(
        proofhouse_key_open(&copy.key, copy.context, proofhouse_file(key_path), NULL, NULL),
        PROOFHOUSE_OK);
    return copy;
}

static void close_copy(sample *copy)
{
    proofhouse_key_close(copy->key);
    proofhouse_context_destroy(copy->context);
}

static void a_limit_that_is_too_low_names_one_that_is_enough(void **state)
{
    enum { MIB = 1 << 20, SLACK_MIB = 32 }; /* This process grows between the two contexts. */
    sample tight = reopen(*state, (proofhouse_options){.memory_limit = MIB}, "key.zkey");
    proofhouse_job *job = NULL;
    proofhouse_error error;
    assert_int_equal(proofhouse_job_create(&job, tight.context, WITNESS, NULL, NULL),
                     PROOFHOUSE_OK);
    assert_int_equal(proofhouse_job_prove(job, tight.key, NULL, &error), PROOFHOUSE_NO_MEMORY);
    assert_int_equal(proofhouse_job_result(job)->fault, PROOFHOUSE_MACHINE_FAULT);
    assert_contains(error.message, "the memory limit of 1.0 MiB is too low");
    proofhouse_job_destroy(job);
    assert_int_equal(proofhouse_setup(tight.context, CIRCUIT, "new.zkey", false, NULL, NULL),
                     PROOFHOUSE_NO_MEMORY);
    close_copy(&tight);

    const uint64_t least = strtoull(strrchr(error.message, ' '), NULL, 10);
    assert_true(least > 1);
    sample ample =
        reopen(*state, (proofhouse_options){.memory_limit = (least + SLACK_MIB) * MIB}, "key.zkey");
    assert_int_equal(prove_and_verify(&ample, ample.key, WITNESS, SAMPLE_X, NULL), PROOFHOUSE_OK);
    close_copy(&ample);
}

typedef struct {
    const sample *shared;
    unsigned *depth;
    bool is_waiting;
    bool is_proving;
} nested_proof;

static void note_wait(void *user, const char *name, bool is_starting)
{
    nested_proof *proof = user;
    proof->is_waiting = is_starting && strcmp(name, "wait") == 0;
    proof->is_proving = is_starting && strcmp(name, "quotient") == 0;
}

/* Each proof starts another and holds its memory meanwhile, until one must wait for room. That one
 * cancels itself, and the others follow. */
static bool prove_inside(void *user, double fraction)
{
    (void)fraction;
    nested_proof *outer = user;
    if (!outer->is_proving)
        return !outer->is_waiting;
    outer->is_proving = false;
    assert_true(++*outer->depth < 200);
    nested_proof inner = {.shared = outer->shared, .depth = outer->depth};
    const proofhouse_monitor monitor = {
        .phase = note_wait, .progress = prove_inside, .user = &inner};
    assert_int_equal(prove_and_verify(inner.shared, inner.shared->key, WITNESS, SAMPLE_X, &monitor),
                     PROOFHOUSE_CANCELLED);
    assert_false(inner.is_waiting);
    return false;
}

static void a_monitor_cancels_a_wait_for_memory(void **state)
{
    const uint64_t limit = ph_own_bytes(3) + (32 << 20);
    sample tight =
        reopen(*state, (proofhouse_options){.threads = 1, .memory_limit = limit}, "key.zkey");
    unsigned depth = 0;
    prove_inside(&(nested_proof){.shared = &tight, .depth = &depth, .is_proving = true}, 0);
    assert_true(depth > 1);
    assert_int_equal(prove_and_verify(&tight, tight.key, WITNESS, SAMPLE_X, NULL), PROOFHOUSE_OK);
    close_copy(&tight);
}

static void only_a_resident_key_outlives_its_file(void **state)
{
    size_t size = 0;
    char *key = read_file("key.zkey", &size);
    for (int is_resident = 0; is_resident <= 1; is_resident++) {
        write_bytes("copy.zkey", key, size);
        sample s = reopen(*state, (proofhouse_options){.resident_keys = is_resident}, "copy.zkey");
        assert_int_equal(prove_and_verify(&s, s.key, WITNESS, SAMPLE_X, NULL), PROOFHOUSE_OK);
        assert_int_equal(truncate("copy.zkey", 0), 0);
        assert_int_equal(prove_and_verify(&s, s.key, WITNESS, SAMPLE_X, NULL) == PROOFHOUSE_OK,
                         is_resident);
        close_copy(&s);
    }
    free(key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(context_options_may_come_from_a_newer_header),
        cmocka_unit_test(job_options_may_come_from_a_newer_header),
        cmocka_unit_test(a_limit_that_is_too_low_names_one_that_is_enough),
        cmocka_unit_test(a_monitor_cancels_a_wait_for_memory),
        cmocka_unit_test(only_a_resident_key_outlives_its_file),
    };
    return cmocka_run_group_tests(tests, sample_create_small, sample_destroy);
}
