#include "cli/command.h"

static proofhouse_status check(cli_run *run)
{
    const proofhouse_status status =
        proofhouse_check(run->context, proofhouse_file(run->files[0]),
                         proofhouse_file(run->files[1]), run->monitor, &run->error);
    if (status == PROOFHOUSE_OK)
        cli_print(run, "satisfied\n");
    return status;
}

const cli_command cli_check = {
    .name = "check",
    .files = "CIRCUIT.r1cs WITNESS.wtns",
    .summary = "Check a witness, and name the first constraint that it fails.",
    .details = "Constraints count from 0, in the order of `snarkjs r1cs print`.",
    .example = "circuit.r1cs witness.wtns",
    .input_count = 2,
    .run = check,
};
