#include "cli/filecoin.h"

static proofhouse_status verify(cli_run *run)
{
    proofhouse_job *job = NULL;
    proofhouse_status status = cli_create_job(&job, run);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_verify(job, cli_parameters(run), proofhouse_file(run->files[1]),
                                       run->monitor, &run->error);
    if (status == PROOFHOUSE_OK)
        cli_print(run, "valid\n");
    proofhouse_job_destroy(job);
    return status;
}

const cli_command cli_filecoin_verify = {
    .name = "filecoin verify",
    .files = "C1.json PROOF.bin",
    .summary = "Check a proof against the commitments and indices of a phase-1 output.",
    .details =
        "It reads the .vk, or the one inside a .params. It does not derive the challenges from\n"
        "the seed, so it is weaker than Filecoin's verify_seal.",
    .example = "c1.json proof.bin",
    .input_count = 2,
    .takes = {[CLI_PARAMS] = true, [CLI_PARTITION] = true},
    .run = verify,
};
