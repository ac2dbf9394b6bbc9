#include "cli/command.h"

static proofhouse_status export_vk(cli_run *run)
{
    proofhouse_key *key = NULL;
    ph_output output = {0};
    char *text = NULL;
    proofhouse_status status = cli_open_key(run, &key);
    if (status == PROOFHOUSE_OK)
        status = cli_open_outputs(run, &output, 1, 1);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_export_vk(&text, key, &run->error);
    proofhouse_key_close(key);
    return cli_finish_outputs(run, status, &output, &text, 1);
}

const cli_command cli_export_vk = {
    .name = "export-vk",
    .files = "KEY.zkey VK.json",
    .summary = "Write a proving key's verification key.",
    .details = "It has the same content as `snarkjs zkey export verificationkey` gives.",
    .example = "circuit.zkey vk.json",
    .input_count = 1,
    .output_count = 1,
    .run = export_vk,
};
