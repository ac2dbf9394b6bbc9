#include "base/json.h"
#include "circom/json_value.h"
#include "cli/filecoin.h"

#include <stdlib.h>
#include <unistd.h>

enum { PROOF, PUBLIC };

static ph_status open_outputs(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    const char *public_path = f->run->options[CLI_PUBLIC];
    PH_TRY(cli_open_result(&f->outputs[PROOF], f->run->files[1], false, error));
    if (isatty(f->outputs[PROOF].descriptor))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is a terminal, and a proof is binary. Name a file, or redirect it.",
                       f->run->files[1]);
    return public_path ? cli_open_json_output(&f->outputs[PUBLIC], public_path, error) : PH_OK;
}

static ph_status synthesize(cli_filecoin *f, unsigned partition)
{
    ph_assignment_free(&f->assignment);
    return cli_blame_phase1(
        f, ph_partition_synthesize(&f->assignment, &f->key, &f->phase1, partition, f->job));
}

/* Synthesis is brief beside a proof, so a fault in a later partition need not wait for the rest. */
static ph_status check_partitions(cli_filecoin *f)
{
    ph_job_phase(f->job, "check input");
    ph_job_expect(f->job, f->end_partition - f->first_partition);
    for (unsigned k = f->first_partition; k < f->end_partition; k++) {
        PH_TRY(synthesize(f, k));
        PH_TRY(ph_job_advance(f->job, 1));
    }
    return PH_OK;
}

static ph_status write_public_inputs(cli_filecoin *f)
{
    json_t *partitions = json_array();
    for (unsigned k = f->first_partition; k < f->end_partition; k++) {
        ph_scalar inputs[PH_MOST_POREP_INPUTS];
        ph_porep_inputs(inputs, &f->phase1, k);
        json_t *list = json_array();
        for (size_t i = 0; i < ph_porep_input_count(f->phase1.sector); i++)
            list = ph_json_append(list, ph_json_number(inputs[i].word, PH_SCALAR_WORDS));
        partitions = ph_json_append(partitions, list);
    }
    char *text = NULL;
    PH_TRY(ph_json_print(&text, partitions, &f->job->error));
    const ph_status status =
        ph_output_write(&f->outputs[PUBLIC], text, strlen(text), &f->job->error);
    cli_observer_count(f->run->observer, "public-bytes", strlen(text));
    free(text);
    return status;
}

static ph_status prove(cli_filecoin *f)
{
    PH_TRY(cli_read_phase1(f));
    PH_TRY(cli_open_key_file(f, "params"));
    PH_TRY(open_outputs(f));
    ph_job_phase(f->job, "open key");
    PH_TRY(ph_sector_key_open(&f->key, f->phase1.sector, &f->key_file, f->backend, f->job));
    const unsigned count = f->end_partition - f->first_partition;
    if (count > 1)
        PH_TRY(check_partitions(f));

    uint8_t proofs[CLI_MOST_PARTITIONS][PH_FILECOIN_PROOF_BYTES];
    for (unsigned i = 0; i < count; i++) {
        cli_observer_part(f->run->observer, i + 1, count);
        ph_job_phase(f->job, "synthesis");
        PH_TRY(synthesize(f, f->first_partition + i));
        PH_TRY(ph_partition_prove(proofs[i], &f->key, &f->assignment, f->job));
    }
    ph_job_phase(f->job, "write");
    cli_observer_erase(f->run->observer);
    PH_TRY(ph_output_write(&f->outputs[PROOF], proofs, count * sizeof *proofs, &f->job->error));
    cli_observer_count(f->run->observer, "proof-bytes", count * sizeof *proofs);
    const bool has_public = f->run->options[CLI_PUBLIC];
    if (has_public)
        PH_TRY(write_public_inputs(f));
    return ph_output_commit(f->outputs, 1U + has_public, &f->job->error);
}

const cli_command cli_filecoin_prove = {
    .name = "filecoin prove",
    .files = "C1.json PROOF.bin",
    .summary = "Seal commit phase 2, for interactive and synthetic PoRep.",
    .details =
        "C1.json is lotus-bench's wrapper or the bare output of phase 1. Each partition gives\n"
        "192 bytes, and is verified before anything is written. That check trusts the input's\n"
        "challenge indices, so it is weaker than Filecoin's verify_seal.",
    .example = "c1.json proof.bin --params /var/tmp/filecoin-proof-parameters",
    .input_count = 1,
    .output_count = 1,
    .takes = {[CLI_PARAMS] = true, [CLI_PARTITION] = true, [CLI_PUBLIC] = true},
    .run = cli_run_filecoin,
    .run_filecoin = prove,
};
