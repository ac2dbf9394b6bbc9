#include "cli/command.h"

static proofhouse_status set_up(cli_run *run)
{
    const char *path = run->files[1];
    const proofhouse_status status =
        proofhouse_setup(run->context, proofhouse_file(run->files[0]), path,
                         run->options[CLI_FORCE], run->monitor, &run->error);
    if (status == PROOFHOUSE_OK)
        cli_warn(run, "this key is for development only. Its secrets were drawn on one machine, "
                      "and whoever controls that machine could forge proofs.");
    if (status == PROOFHOUSE_FILE_EXISTS) {
        ph_error cause;
        ph_error_set(&cause, CLI_KEY_EXISTS, path);
        return cli_result(run, PH_FILE_EXISTS, &cause);
    }
    return status;
}

const cli_command cli_setup = {
    .name = "setup",
    .files = "CIRCUIT.r1cs KEY.zkey",
    .summary = "Make a proving key, for development only.",
    .details =
        "One party draws its secrets, and could forge proofs. A key for production comes\n"
        "from `groth16 setup` and a ceremony. snarkjs and rapidsnark can prove with this one.",
    .example = "circuit.r1cs circuit.zkey",
    .input_count = 1,
    .output_count = 1,
    .takes = {[CLI_FORCE] = true, [CLI_MEMORY_LIMIT] = true},
    .run = set_up,
};
