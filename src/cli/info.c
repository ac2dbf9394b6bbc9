#include "cli/command.h"

static proofhouse_status info(cli_run *run)
{
    char *text = NULL;
    const proofhouse_status status =
        proofhouse_info(&text, run->context, proofhouse_file(run->files[0]), &run->error);
    if (status == PROOFHOUSE_OK)
        cli_print(run, text);
    proofhouse_free(text);
    return status;
}

const cli_command cli_info = {
    .name = "info",
    .files = "FILE",
    .summary = "Describe a key, witness, circuit, proof, list of public signals or Filecoin input.",
    .details = "The format is told from the content. A witness's values are never shown.",
    .example = "circuit.zkey",
    .input_count = 1,
    .run = info,
};
