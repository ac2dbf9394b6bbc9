/* Filecoin through the library, on a 2 KiB sector that Filecoin's crates sealed. */
#include <proofhouse/proofhouse.h>

#include "folder.h"

#include <stdlib.h>

#define DATA(name) proofhouse_file(PH_DATA "/2KiB." name)

enum { PROOF_BYTES = 192, PUBLIC_INPUTS = 39 };

static proofhouse_context *context;
static proofhouse_job *job;
static proofhouse_error error;

static int create_job(void **state)
{
    return folder_enter(state) || proofhouse_context_create(&context, 0, NULL, NULL) ||
           proofhouse_job_create(&job, context, DATA("json"), NULL, NULL);
}

static int destroy_job(void **state)
{
    proofhouse_job_destroy(job);
    proofhouse_context_destroy(context);
    return folder_leave(state);
}

static void expect(proofhouse_status found, proofhouse_status status, proofhouse_fault fault,
                   const char *said)
{
    assert_contains(error.message, said);
    assert_int_equal(found, status);
    assert_int_equal(proofhouse_job_result(job)->fault, fault);
}

static proofhouse_status verify(proofhouse_input keys, const void *proof, size_t size)
{
    return proofhouse_job_verify(job, keys, proofhouse_bytes("it", proof, size), NULL, &error);
}

static void a_proof_by_filecoins_crates_verifies_until_it_is_changed(void **state)
{
    (void)state;
    char *proof = read_file(DATA("proof").name, NULL);
    expect(verify(DATA("vk"), proof, PROOF_BYTES), PROOFHOUSE_OK, PROOFHOUSE_NO_FAULT, "");
    expect(verify(DATA("vk"), proof, PROOF_BYTES - 1), PROOFHOUSE_BAD_INPUT, PROOFHOUSE_INPUT_FAULT,
           "it has 191 bytes");
    expect(verify(DATA("json"), proof, PROOF_BYTES), PROOFHOUSE_BAD_INPUT, PROOFHOUSE_KEY_FAULT,
           ".vk was expected");
    proof[0] ^= 0x20; /* This negates A. */
    expect(verify(DATA("vk"), proof, PROOF_BYTES), PROOFHOUSE_INVALID, PROOFHOUSE_INPUT_FAULT,
           "invalid in partition 0");
    free(proof);
}

static void an_update_is_verified_and_a_wrong_miner_is_refused(void **state)
{
    (void)state;
    const proofhouse_input request = proofhouse_file(PH_DATA "/snap-2KiB.json");
    const proofhouse_input vk = proofhouse_file(PH_DATA "/snap-2KiB.vk");
    const proofhouse_input proof = proofhouse_file(PH_DATA "/snap-2KiB.proof");
    for (uint64_t miner = 1000; miner <= 1001; miner++) {
        const proofhouse_job_options options = {.size = sizeof options, .miner = miner};
        proofhouse_job *update = NULL;
        assert_int_equal(proofhouse_job_create(&update, context, request, &options, NULL), 0);
        assert_int_equal(proofhouse_job_verify(update, vk, proof, NULL, &error),
                         miner == 1000 ? PROOFHOUSE_OK : PROOFHOUSE_BAD_INPUT);
        assert_null(proofhouse_job_result(update)->caveat);
        proofhouse_job_destroy(update);
    }
    assert_contains(error.message, "miner 1000, not 1001");
}

static void missing_or_wrong_parameters_are_not_the_inputs_fault(void **state)
{
    (void)state;
    proofhouse_key *key = NULL;
    expect(proofhouse_job_open_key(&key, job, proofhouse_file("."), NULL, &error),
           PROOFHOUSE_IO_ERROR, PROOFHOUSE_MACHINE_FAULT, "there is no ./v28-stacked-");
    assert_contains(error.message, "2KiB sectors");
    expect(proofhouse_job_open_key(&key, job, DATA("vk"), NULL, &error), PROOFHOUSE_BAD_INPUT,
           PROOFHOUSE_KEY_FAULT, "only a verifying key");
    assert_null(key);
}

static size_t count_quotes(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '"';
    return count;
}

static void a_sector_is_proved_and_verified(void **state)
{
    (void)state;
    const proofhouse_input folder = proofhouse_file(getenv("PROOFHOUSE_PARAMETERS"));
    proofhouse_key *key = NULL;
    assert_int_equal(proofhouse_job_open_key(&key, job, folder, NULL, &error), PROOFHOUSE_OK);
    assert_int_equal(proofhouse_job_prove(job, key, NULL, &error), PROOFHOUSE_OK);
    const proofhouse_result result = *proofhouse_job_result(job);
    assert_int_equal(result.proof_size, PROOF_BYTES);
    assert_int_equal(result.partitions_proved, 1);
    assert_int_equal(count_quotes(result.public_json), 2 * PUBLIC_INPUTS);
    assert_int_equal(verify(folder, result.proof, result.proof_size), PROOFHOUSE_OK);
    assert_int_equal(verify(DATA("vk"), result.proof, result.proof_size), PROOFHOUSE_INVALID);

    char *proof = NULL, *signals = NULL;
    assert_int_equal(proofhouse_prove(&proof, &signals, key, DATA("json"), NULL, &error),
                     PROOFHOUSE_BAD_INPUT);
    assert_contains(error.message, "proofhouse_job_prove");
    assert_int_equal(proofhouse_export_vk(&proof, key, &error), PROOFHOUSE_BAD_INPUT);
    proofhouse_key_close(key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proof_by_filecoins_crates_verifies_until_it_is_changed),
        cmocka_unit_test(an_update_is_verified_and_a_wrong_miner_is_refused),
        cmocka_unit_test(missing_or_wrong_parameters_are_not_the_inputs_fault),
        cmocka_unit_test(a_sector_is_proved_and_verified),
    };
    /* Sanitized and emulated builds are too slow to make parameters. */
    if (!getenv("PROOFHOUSE_PARAMETERS"))
        cmocka_set_skip_filter("a_sector_is_proved_and_verified");
    return cmocka_run_group_tests(tests, create_job, destroy_job);
}
