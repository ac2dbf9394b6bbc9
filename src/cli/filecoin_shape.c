#include "circuit/digest.h"
#include "cli/filecoin.h"

#include <inttypes.h>
#include <stdio.h>

static ph_status show_shape(cli_filecoin *f)
{
    PH_TRY(cli_choose_circuit(f));
    const ph_partition blank = {.vanilla = &f->vanilla};
    ph_job_phase(f->job, "count");
    ph_circuit circuit = f->vanilla.kind->circuit(&blank, f->backend->curve->fr);
    PH_TRY(ph_circuit_count(&circuit, f->job));
    const ph_circuit_size *size = &circuit.size;
    cli_observer_erase(f->run->observer);
    printf("rows: %" PRIu64 "\ninputs: %" PRIu64 "\nprivate: %" PRIu64 "\n",
           size->rows + size->inputs, size->inputs, size->private_wires);
    fflush(stdout); /* The digest may take minutes. */

    ph_job_phase(f->job, "digest");
    const ph_constraint_source source = ph_circuit_constraints(&circuit);
    ph_digest digest;
    PH_TRY(ph_constraints_digest(&digest, &source, f->job));
    cli_observer_erase(f->run->observer);
    printf("digest: %s\n", digest.hex);
    return PH_OK;
}

const cli_command cli_filecoin_shape = {
    .name = "filecoin shape",
    .files = "SIZE",
    .summary = "Print a partition's rows, inputs and constraint digest.",
    .details =
        "The counts include the constant one, and the row that each input adds. The digest is\n"
        "that of bellperson's TestConstraintSystem.",
    .example = "2KiB",
    .word_count = 1,
    .takes = {[CLI_KIND] = true},
    .run = cli_run_filecoin,
    .run_filecoin = show_shape,
};
