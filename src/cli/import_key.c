#include "circom/import/json_key.h"
#include "cli/ceremony.h"

static ph_status import_key(cli_ceremony *ceremony)
{
    ph_call *call = &ceremony->call;
    const char *path = ceremony->run->files[2];
    const ph_status status = ceremony->run->options[CLI_FORCE]
                                 ? cli_ceremony_open_output(ceremony)
                                 : ph_output_open(&ceremony->output, path, false, &call->job.error);
    if (status == PH_FILE_EXISTS)
        return ph_fail(&call->job.error, status, CLI_KEY_EXISTS, path);
    PH_TRY(status);
    PH_TRY(ph_import_json_key(&ceremony->output, &call->inputs[0], &call->inputs[1], call->backends,
                              &call->job));
    return cli_ceremony_commit_output(ceremony);
}

const cli_command cli_zkey_import_json = {
    .name = "zkey import json",
    .files = "PROVING_KEY.json VK.json KEY.zkey",
    .summary = "Convert a proving key of snarkjs before 0.3.",
    .details = "The new key's proofs pass under the same verification key.",
    .example = "old_key.json old_vk.json imported.zkey",
    .input_count = 2,
    .output_count = 1,
    .takes = {[CLI_FORCE] = true},
    .run = cli_run_ceremony,
    .run_ceremony = import_key,
};
