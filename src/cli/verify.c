#include "cli/command.h"

static proofhouse_status verify(cli_run *run)
{
    const proofhouse_status status = proofhouse_verify(
        run->context, proofhouse_file(run->files[0]), proofhouse_file(run->files[1]),
        proofhouse_file(run->files[2]), run->monitor, &run->error);
    if (status == PROOFHOUSE_OK)
        cli_print(run, "valid\n");
    return status;
}

const cli_command cli_verify = {
    .name = "verify",
    .files = "VK.json PUBLIC.json PROOF.json",
    .summary = "Check a proof.",
    .details = "A number out of range, a point off the curve or outside its subgroup, or a wrong\n"
               "count of public signals makes the proof invalid.",
    .example = "vk.json public.json proof.json",
    .input_count = 3,
    .run = verify,
};
