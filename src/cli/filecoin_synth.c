#include "base/text.h"
#include "circuit/check.h"
#include "cli/filecoin.h"
#include "filecoin/request_read.h"
#include "scheme/scheme.h"

#include <stdio.h>

/* Each partition's time includes counting it, which `prove` does only once. */
static ph_status synthesize(cli_filecoin *f, unsigned partition)
{
    const ph_partition chosen = {&f->vanilla, partition};
    ph_circuit circuit = f->vanilla.kind->circuit(&chosen, f->backend->curve->fr);
    circuit.isa = f->backend->isa;
    ph_assignment_free(&f->assignment);
    ph_job_phase(f->job, "synthesis");
    const double start = ph_monotonic_seconds();
    PH_TRY(ph_circuit_count(&circuit, f->job));
    PH_TRY(ph_circuit_evaluate(&f->assignment, &circuit, f->job));
    const double seconds = ph_monotonic_seconds() - start;
    const bool checks = f->run->options[CLI_CHECK];
    if (checks) {
        ph_job_phase(f->job, "check");
        PH_TRY(ph_circuit_check(&circuit, &f->assignment, f->job));
    }
    cli_observer_erase(f->run->observer);
    printf("partition %u: %s rows%s, synthesis: %.4f s\n", partition,
           PH_COUNT(circuit.size.rows + circuit.size.inputs), checks ? " checked" : "", seconds);
    fflush(stdout);
    return PH_OK;
}

static ph_status read_input(cli_filecoin *f, uint64_t miner)
{
    ph_input input;
    ph_job_phase(f->job, "parse");
    PH_TRY(ph_input_open(&input, f->run->files[0], &f->job->error));
    const ph_status status = ph_vanilla_read(&f->vanilla, &input, miner, f->job);
    ph_input_close(&input);
    return status;
}

static ph_status synthesize_all(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    proofhouse_job_options options;
    PH_TRY(cli_read_job_options(&options, f->run, error));
    PH_TRY(read_input(f, options.miner));
    ph_partition_range range = {options.first_partition, options.partition_count};
    PH_TRY(ph_resolve_range(&range, f->vanilla.kind->partitions(f->vanilla.sector),
                            f->run->files[0], error));
    for (unsigned k = range.first; k < range.first + range.count; k++) {
        const ph_status status = synthesize(f, k);
        if (status == PH_INVALID)
            ph_error_prefix(error, "%s: ", f->run->files[0]);
        PH_TRY(status);
    }
    return PH_OK;
}

const cli_command cli_filecoin_synth = {
    .name = "filecoin synth",
    .files = "INPUT.json",
    .summary = "Run synthesis alone: the witness, and each row's a, b and c.",
    .details = "It needs no parameters, and stops at the first wrong Merkle path or label.",
    .example = "c1.json --partition 0 --timings",
    .input_count = 1,
    .takes = {[CLI_PARTITION] = true, [CLI_MINER] = true, [CLI_CHECK] = true},
    .run = cli_run_filecoin,
    .run_filecoin = synthesize_all,
};
