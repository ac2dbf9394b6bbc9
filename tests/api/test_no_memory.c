/* Fails each of a call's allocations in turn. The linker sends the library's requests here. */
#include "letters_scheme.h"
#include "sample.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* The request that takes this to zero fails. */
static atomic_long countdown;

#define WRAP(type, name, failure, parameters, arguments)                                           \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrapped_##name parameters __asm__("__wrap_" #name);                                       \
    type wrapped_##name parameters                                                                 \
    {                                                                                              \
        return --countdown == 0 ? (errno = ENOMEM, (failure)) : real_##name arguments;             \
    }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(int, posix_memalign, ENOMEM, (void **out, size_t align, size_t size), (out, align, size))
WRAP(void *, mmap, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t from),
     (at, size, access, flags, file, from))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *options, void *(*run)(void *), void *data),
     (thread, options, run, data))

typedef proofhouse_status call(const sample *s);

static void fail_each_allocation(call *run, const sample *s, proofhouse_status otherwise)
{
    const size_t files = count_entries(".");
    const size_t descriptors = count_entries("/proc/self/fd");
    for (long request = 1;; request++) {
        countdown = request;
        const proofhouse_status status = run(s);
        const bool has_failed = atomic_exchange(&countdown, 0) <= 0;
        assert_int_equal(status, has_failed ? PROOFHOUSE_NO_MEMORY : otherwise);
        assert_int_equal(count_entries("."), files);
        assert_int_equal(count_entries("/proc/self/fd"), descriptors);
        if (!has_failed) {
            assert_true(request > 1);
            return;
        }
    }
}

static proofhouse_status open_and_export(const sample *s)
{
    (void)s;
    proofhouse_context *context = NULL;
    proofhouse_key *key = NULL;
    char *vk = NULL;
    proofhouse_status status = proofhouse_context_create(&context, 3, NULL, NULL);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_key_open(&key, context, KEY, NULL, NULL);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_export_vk(&vk, key, NULL);
    proofhouse_free(vk);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return status;
}

static proofhouse_status prove(const sample *s)
{
    return prove_and_verify(s, s->key, WITNESS, SAMPLE_X, NULL);
}

static proofhouse_status prove_partitions(const sample *s)
{
    (void)s;
    proofhouse_context *context = NULL;
    proofhouse_key *key = NULL;
    proofhouse_job *job = NULL;
    proofhouse_status status = proofhouse_context_create(&context, 1, NULL, NULL);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_key_open(&key, context, LETTERS_KEY, NULL, NULL);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_create(&job, context, text_input("abcdefg"), NULL, NULL);
    assert_int_equal(job != NULL, status == PROOFHOUSE_OK);
    if (job) {
        status = proofhouse_job_prove(job, key, NULL, NULL);
        const char *proof = proofhouse_job_result(job)->proof;
        assert_string_equal(proof ? proof : "none", status == PROOFHOUSE_OK ? "ABCDEFG" : "none");
    }
    proofhouse_job_destroy(job);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return status;
}

static proofhouse_status verify_sector(const sample *s)
{
    proofhouse_job *job = NULL;
    proofhouse_status status =
        proofhouse_job_create(&job, s->context, proofhouse_file(PH_DATA "/2KiB.json"), NULL, NULL);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_verify(job, proofhouse_file(PH_DATA "/2KiB.vk"),
                                       proofhouse_file(PH_DATA "/2KiB.proof"), NULL, NULL);
    proofhouse_job_destroy(job);
    return status;
}

static proofhouse_status check(const sample *s)
{
    return proofhouse_check(s->context, CIRCUIT, WITNESS, NULL, NULL);
}

static proofhouse_status check_key(const sample *s)
{
    return proofhouse_check(s->context, CIRCUIT, KEY, NULL, NULL);
}

static proofhouse_status describe(const sample *s)
{
    char *text = NULL;
    const proofhouse_status status = proofhouse_info(&text, s->context, text_input(s->vk), NULL);
    proofhouse_free(text);
    return status;
}

static proofhouse_status set_up(const sample *s)
{
    return proofhouse_setup(s->context, CIRCUIT, "old.zkey", true, NULL, NULL);
}

static proofhouse_status set_up_over_the_circuit(const sample *s)
{
    return proofhouse_setup(s->context, CIRCUIT, "circuit.r1cs", true, NULL, NULL);
}

static void every_call_reports_the_shortage(void **state)
{
    write_text("old.zkey", "old");
    call *const calls[] = {open_and_export, prove,     prove_partitions, verify_sector,
                           check,           check_key, describe,         set_up};
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        fail_each_allocation(calls[i], *state, PROOFHOUSE_OK);
}

static void a_shortage_does_not_let_a_key_replace_its_circuit(void **state)
{
    fail_each_allocation(set_up_over_the_circuit, *state, PROOFHOUSE_BAD_ARGUMENT);
}

#define FACTORS(extension) proofhouse_file(PH_SOURCE "/examples/factors." extension)

static proofhouse_key *factors_key;
static proofhouse_generator_options generator_options;

static proofhouse_status generate_and_prove(const sample *s)
{
    proofhouse_generator *generator = NULL;
    void *wtns = NULL;
    size_t size = 0;
    char *proof = NULL, *signals = NULL;
    proofhouse_status status = proofhouse_generator_open(&generator, s->context, FACTORS("wasm"),
                                                         &generator_options, NULL, NULL);
    assert_int_equal(generator != NULL, status == PROOFHOUSE_OK);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_calculate_witness(&wtns, &size, generator, FACTORS("json"), NULL, NULL);
    assert_int_equal(wtns != NULL, status == PROOFHOUSE_OK);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_fullprove(&proof, &signals, factors_key, generator, FACTORS("json"),
                                      NULL, NULL);
    if (status == PROOFHOUSE_OK)
        assert_contains(signals, "\"2621429689\"");
    proofhouse_free(wtns);
    proofhouse_free(proof);
    proofhouse_free(signals);
    proofhouse_generator_close(generator);
    return status;
}

static void a_generator_reports_the_shortage_or_does_without_its_tape(void **state)
{
    const sample *s = *state;
    assert_int_equal(
        proofhouse_setup(s->context, FACTORS("r1cs"), "factors.zkey", false, NULL, NULL),
        PROOFHOUSE_OK);
    assert_int_equal(
        proofhouse_key_open(&factors_key, s->context, proofhouse_file("factors.zkey"), NULL, NULL),
        PROOFHOUSE_OK);
    generator_options =
        (proofhouse_generator_options){.size = sizeof generator_options, .symbols = FACTORS("sym")};
    fail_each_allocation(generate_and_prove, s, PROOFHOUSE_OK);

    generator_options.records_tape = true;
    unsigned survived = 0;
    for (long request = 1;; request++) {
        countdown = request;
        const proofhouse_status status = generate_and_prove(s);
        if (atomic_exchange(&countdown, 0) > 0)
            break;
        assert_true(status == PROOFHOUSE_OK || status == PROOFHOUSE_NO_MEMORY);
        survived += status == PROOFHOUSE_OK;
    }
    assert_true(survived > 0);
    proofhouse_key_close(factors_key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_reports_the_shortage),
        cmocka_unit_test(a_shortage_does_not_let_a_key_replace_its_circuit),
        cmocka_unit_test(a_generator_reports_the_shortage_or_does_without_its_tape),
    };
    return cmocka_run_group_tests(tests, sample_create_small, sample_destroy);
}
