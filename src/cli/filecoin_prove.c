#include "cli/filecoin.h"

#include <string.h>
#include <unistd.h>

enum { PROOF, PUBLIC, MOST_OUTPUTS };

static ph_status open_outputs(ph_output outputs[MOST_OUTPUTS], const cli_run *run, ph_error *error)
{
    const char *public_path = run->options[CLI_PUBLIC];
    PH_TRY(cli_open_result(&outputs[PROOF], run->files[1], PH_FILE_UNKNOWN, error));
    if (isatty(outputs[PROOF].descriptor))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is a terminal, and a proof is binary. Name a file, or redirect it.",
                       run->files[1]);
    return public_path ? cli_open_json_output(&outputs[PUBLIC], public_path, error) : PH_OK;
}

static ph_status write_outputs(ph_output outputs[MOST_OUTPUTS], const proofhouse_result *result,
                               const cli_run *run, ph_error *error)
{
    cli_observer_erase(run->observer);
    cli_observer_phase(run->observer, "write");
    PH_TRY(ph_output_write(&outputs[PROOF], result->proof, result->proof_size, error));
    cli_observer_count(run->observer, "proof-bytes", result->proof_size);
    if (!run->options[CLI_PUBLIC])
        return ph_output_commit(outputs, 1, error);
    const size_t size = strlen(result->public_json);
    PH_TRY(ph_output_write(&outputs[PUBLIC], result->public_json, size, error));
    cli_observer_count(run->observer, "public-bytes", size);
    return ph_output_commit(outputs, MOST_OUTPUTS, error);
}

static proofhouse_status prove(cli_run *run)
{
    proofhouse_job *job = NULL;
    proofhouse_key *key = NULL;
    ph_output outputs[MOST_OUTPUTS] = {0};
    ph_error cause;
    proofhouse_status status = cli_create_job(&job, run);
    if (status == PROOFHOUSE_OK)
        status = cli_result(run, open_outputs(outputs, run, &cause), &cause);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_open_key(&key, job, cli_parameters(run), run->monitor, &run->error);
    run->observer->job = job;
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_prove(job, key, run->monitor, &run->error);
    run->observer->job = NULL;
    if (status == PROOFHOUSE_OK)
        status = cli_result(run, write_outputs(outputs, proofhouse_job_result(job), run, &cause),
                            &cause);
    if (status == PROOFHOUSE_OK)
        cli_warn_of_caveat(run, job);
    for (size_t i = 0; i < MOST_OUTPUTS; i++)
        ph_output_close(&outputs[i]);
    proofhouse_key_close(key);
    proofhouse_job_destroy(job);
    return status;
}

const cli_command cli_filecoin_prove = {
    .name = "filecoin prove",
    .files = "INPUT.json PROOF.bin",
    .summary = "Prove a PoRep, SnapDeals, WindowPoSt or WinningPoSt.",
    .details =
        "INPUT.json is a request file, or an output of seal commit phase 1, bare or as\n"
        "lotus-bench wraps it. Each partition gives 192 bytes, and is verified before anything is\n"
        "written. For PoRep, that check is as strong as the network's only with --miner.",
    .example = "c1.json proof.bin --params /var/tmp/filecoin-proof-parameters",
    .input_count = 1,
    .output_count = 1,
    .takes = {[CLI_PARAMS] = true,
              [CLI_PARTITION] = true,
              [CLI_MINER] = true,
              [CLI_PUBLIC] = true,
              [CLI_MEMORY_LIMIT] = true,
              [CLI_DEVICE_MEMORY] = true},
    .run = prove,
};
