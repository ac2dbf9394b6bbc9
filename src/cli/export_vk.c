#include "cli/command.h"

static proofhouse_status export_vk(cli_run *run)
{
    proofhouse_key *key = NULL;
    ph_output output = {0};
    char *text = NULL;
    proofhouse_status status = cli_open_key(run, &key, run->files[0]);
    if (status == PROOFHOUSE_OK)
        status = cli_open_outputs(run, &output, 1, 1);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_export_vk(&text, key, &run->error);
    proofhouse_key_close(key);
    return cli_finish_outputs(run, status, &output, &text, 1);
}

#define EXPORT_VK                                                                                  \
    .files = "KEY.zkey VK.json", .summary = "Write a proving key's verification key.",             \
    .details = "It has the same content as snarkjs gives.", .example = "circuit.zkey vk.json",     \
    .input_count = 1, .output_count = 1, .run = export_vk

const cli_command cli_export_vk = {.name = "export-vk", EXPORT_VK};

/* snarkjs's help gives another default for the output, but this is the one that it writes. */
const cli_command cli_zkey_export_vk = {
    .name = "zkey export verificationkey",
    .aliases = {"zkev"},
    .default_files = {"circuit_final.zkey", "circuit_vk.json"},
    .is_another_name = true,
    EXPORT_VK,
};
