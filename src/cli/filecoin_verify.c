#include "cli/filecoin.h"

static proofhouse_status verify(cli_run *run)
{
    proofhouse_job *job = NULL;
    proofhouse_status status = cli_create_job(&job, run);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_verify(job, cli_parameters(run), proofhouse_file(run->files[1]),
                                       run->monitor, &run->error);
    if (status == PROOFHOUSE_OK) {
        cli_print(run, "valid\n");
        cli_warn_of_caveat(run, job);
    }
    proofhouse_job_destroy(job);
    return status;
}

const cli_command cli_filecoin_verify = {
    .name = "filecoin verify",
    .files = "INPUT.json PROOF.bin",
    .summary = "Check a proof against the input that it was made from.",
    .details =
        "It reads the .vk, or the one inside a .params. For PoRep it derives the challenges\n"
        "only with --miner, and is otherwise weaker than Filecoin's verify_seal.",
    .example = "c1.json proof.bin",
    .input_count = 2,
    .takes = {[CLI_PARAMS] = true, [CLI_PARTITION] = true, [CLI_MINER] = true},
    .run = verify,
};
