#include "cli/filecoin.h"
#include "filecoin/porep/kind.h"
#include "filecoin/porep/sample.h"
#include "filecoin/post/kind.h"
#include "filecoin/post/sample.h"
#include "filecoin/snap/kind.h"
#include "filecoin/snap/sample.h"

static const struct {
    const ph_filecoin_kind *kind;
    ph_sample_writer *write;
} WRITERS[] = {
    {&ph_porep_kind, ph_porep_write_sample},
    {&ph_snap_kind, ph_snap_write_sample},
    {&ph_window_kind, ph_post_write_sample},
    {&ph_winning_kind, ph_post_write_sample},
};

static ph_status write_sample(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    proofhouse_job_options options;
    PH_TRY(cli_choose_circuit(f));
    PH_TRY(cli_read_job_options(&options, f->run, error));
    const ph_sample_order order = {f->vanilla.kind, f->vanilla.sector, options.miner,
                                   f->backend->curve->fr};
    PH_TRY(cli_open_json_output(&f->outputs[0], f->run->files[1], error));
    for (size_t i = 0; i < PH_LENGTH(WRITERS); i++) {
        if (WRITERS[i].kind == order.kind)
            PH_TRY(WRITERS[i].write(&f->outputs[0], &order, f->job));
    }
    cli_observer_erase(f->run->observer);
    PH_TRY(ph_output_commit(f->outputs, 1, error));
    if (order.kind == &ph_porep_kind && !order.miner)
        cli_warn(f->run, "this input is made up. It satisfies the circuit, but no sector was\n"
                         "sealed, so Filecoin's verify_seal refuses its proof.");
    else
        cli_warn(f->run, "this input is made up. It opens the true challenges, but no sector was\n"
                         "sealed, so the chain knows none of its commitments.");
    return PH_OK;
}

const cli_command cli_filecoin_sample = {
    .name = "filecoin sample",
    .files = "SIZE INPUT.json",
    .summary = "Make up an input of the true shape, without sealing a sector.",
    .details =
        "It satisfies the circuit, and is the same every time. It opens the nodes that Filecoin\n"
        "would challenge, except for a PoRep without --miner.",
    .example = "32GiB c1.json",
    .word_count = 1,
    .output_count = 1,
    .takes = {[CLI_KIND] = true, [CLI_MINER] = true},
    .run = cli_run_filecoin,
    .run_filecoin = write_sample,
};
