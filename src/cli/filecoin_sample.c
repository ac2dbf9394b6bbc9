#include "cli/filecoin.h"
#include "filecoin/phase1_write.h"
#include "filecoin/sample.h"

static ph_status write_sample(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    const ph_scalar_field *field = f->backend->curve->fr;
    const ph_sector *sector = NULL;
    PH_TRY(ph_sector_parse(&sector, f->run->files[0], error));
    PH_TRY(cli_open_json_output(&f->outputs[0], f->run->files[1], error));
    ph_job_phase(f->job, "trees");
    PH_TRY(ph_phase1_make_up(&f->phase1, sector, field, f->job));
    ph_job_phase(f->job, "write");
    cli_observer_erase(f->run->observer);
    PH_TRY(ph_phase1_write(&f->outputs[0], &f->phase1, field, error));
    PH_TRY(ph_output_commit(f->outputs, 1, error));
    cli_warn(f->run, "this input is made up. It satisfies the circuit, but no sector was\n"
                     "sealed, so Filecoin's verify_seal refuses its proof.");
    return PH_OK;
}

const cli_command cli_filecoin_sample = {
    .name = "filecoin sample",
    .files = "SIZE C1.json",
    .summary = "Make up a phase-1 output of the true shape, without sealing a sector.",
    .details =
        "It satisfies the circuit, and is the same every time. Its challenges and parents are\n"
        "not those that Filecoin would derive.",
    .example = "32GiB c1.json",
    .word_count = 1,
    .output_count = 1,
    .run = cli_run_filecoin,
    .run_filecoin = write_sample,
};
