#include "base/text.h"
#include "cli/filecoin.h"

/* With --partition, the file may hold that proof alone or the whole sector's. */
static ph_status read_proofs(uint8_t (*proofs)[PH_FILECOIN_PROOF_BYTES], const ph_input *input,
                             const cli_filecoin *f, ph_error *error)
{
    const uint64_t whole = f->phase1.sector->partitions * sizeof *proofs;
    const uint64_t selected = (f->end_partition - f->first_partition) * sizeof *proofs;
    if (input->size != whole && input->size != selected)
        return ph_fail(error, PH_BAD_INPUT, "%s has %s bytes, where the proof should have %s",
                       input->name, PH_COUNT(input->size), PH_COUNT(selected));
    return ph_input_read(input, proofs + (input->size == whole ? 0 : f->first_partition), 0,
                         input->size, error);
}

static ph_status verify(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    PH_TRY(cli_read_phase1(f));
    uint8_t proofs[PH_MOST_PARTITIONS][PH_FILECOIN_PROOF_BYTES];
    ph_input input = {0};
    ph_status status = ph_input_open(&input, f->run->files[1], error);
    if (status == PH_OK)
        status = read_proofs(proofs, &input, f, error);
    ph_input_close(&input);
    PH_TRY(status);

    ph_job_phase(f->job, "open key");
    PH_TRY(cli_open_key_file(f, "vk"));
    PH_TRY(ph_sector_vk_open(&f->key, f->phase1.sector, &f->key_file, f->backend, f->job));
    ph_job_phase(f->job, "verify");
    const ph_verifying_key *key = &f->key.params.key.verifying;
    for (unsigned k = f->first_partition; k < f->end_partition; k++) {
        status = ph_partition_verify(key, proofs[k], &f->phase1, k, f->job);
        if (status == PH_INVALID)
            ph_error_prefix(error, "%s is invalid in partition %u: ", f->run->files[1], k);
        PH_TRY(status);
    }
    cli_print(f->run, "valid\n");
    return PH_OK;
}

const cli_command cli_filecoin_verify = {
    .name = "filecoin verify",
    .files = "C1.json PROOF.bin",
    .summary = "Check a proof against the commitments and indices of a phase-1 output.",
    .details =
        "It reads the .vk, or the one inside a .params. It does not derive the challenges from\n"
        "the seed, so it is weaker than Filecoin's verify_seal.",
    .example = "c1.json proof.bin",
    .input_count = 2,
    .takes = {[CLI_PARAMS] = true, [CLI_PARTITION] = true},
    .run = cli_run_filecoin,
    .run_filecoin = verify,
};
