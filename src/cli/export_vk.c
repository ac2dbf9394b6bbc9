#include "circom/key_trust.h"
#include "cli/command.h"

/* A file that is no .zkey gets no warning. Opening it as a key says what it is. */
static ph_status open_and_judge(ph_input *input, ph_key_trust *trust, const char *path,
                                ph_error *error)
{
    ph_zkey_file file;
    PH_TRY(ph_input_open(input, path, error));
    return ph_zkey_file_open(&file, input, error) == PH_OK ? ph_read_key_trust(trust, &file, error)
                                                           : PH_OK;
}

static proofhouse_status export_vk(cli_run *run)
{
    ph_input input = {0};
    ph_key_trust trust = {0};
    proofhouse_key *key = NULL;
    ph_output output = {0};
    char *text = NULL;
    ph_error cause;
    proofhouse_status status =
        cli_result(run, open_and_judge(&input, &trust, run->files[0], &cause), &cause);
    /* A pipe cannot be opened again, but it has been read into memory. */
    const proofhouse_input file = input.bytes
                                      ? proofhouse_bytes(input.name, input.bytes, input.size)
                                      : proofhouse_file(run->files[0]);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_key_open(&key, run->context, file, run->monitor, &run->error);
    if (status == PROOFHOUSE_OK)
        status = cli_open_outputs(run, &output, 1, 1);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_export_vk(&text, key, &run->error);
    proofhouse_key_close(key);
    ph_input_close(&input);
    status = cli_finish_outputs(run, status, &output, &text, 1);
    if (status == PROOFHOUSE_OK)
        cli_warn(run, trust.warning);
    return status;
}

#define EXPORT_VK                                                                                  \
    .files = "KEY.zkey VK.json", .summary = "Write a proving key's verification key.",             \
    .details = "It has the same content as snarkjs gives. It warns if the key is not fit for "     \
               "production.",                                                                      \
    .example = "circuit.zkey vk.json", .input_count = 1, .output_count = 1, .run = export_vk

const cli_command cli_export_vk = {.name = "export-vk", EXPORT_VK};

/* snarkjs's help gives another default for the output, but this is the one that it writes. */
const cli_command cli_zkey_export_vk = {
    .name = "zkey export verificationkey",
    .aliases = {"zkev"},
    .default_files = {"circuit_final.zkey", "circuit_vk.json"},
    .is_another_name = true,
    EXPORT_VK,
};
