#include "cli/filecoin.h"

#include "api/call.h"
#include "base/quantity.h"
#include "filecoin/kinds.h"
#include "filecoin/request_read.h"

#include <stdio.h>
#include <stdlib.h>

proofhouse_status cli_run_filecoin(cli_run *run)
{
    ph_call call;
    ph_status status = ph_call_begin(&call, run->context, run->monitor, NULL, 0);
    cli_filecoin f = {.run = run, .job = &call.job};
    if (status == PH_OK) {
        f.backend = call.backends->on_curve[PH_BLS12_381];
        status = run->command->run_filecoin(&f);
    }
    for (size_t i = 0; i < PH_LENGTH(f.outputs); i++) {
        ph_output_close(&f.outputs[i]);
        free(f.paths[i]);
    }
    ph_assignment_free(&f.assignment);
    ph_vanilla_free(&f.vanilla);
    return ph_call_end(&call, status, &run->error);
}

ph_status cli_choose_circuit(cli_filecoin *f)
{
    const char *kind = f->run->options[CLI_KIND];
    PH_TRY(ph_filecoin_kind_parse(&f->vanilla.kind, kind ? kind : "porep", &f->job->error));
    return ph_sector_parse(&f->vanilla.sector, f->run->files[0], &f->job->error);
}

/* Takes an ID address of the main network or of a test network, or the bare number. */
static ph_status read_miner(uint64_t *miner, const char *text, ph_error *error)
{
    const bool is_address = (text[0] == 'f' || text[0] == 't') && text[1] == '0';
    if (ph_parse_count(miner, text + (is_address ? 2 : 0)) && *miner > 0 && *miner <= INT64_MAX)
        return PH_OK;
    return ph_fail(error, PH_BAD_ARGUMENT, "--miner takes an id such as f01000 or 1000, not \"%s\"",
                   text);
}

void cli_warn_of_caveat(cli_run *run, proofhouse_job *job)
{
    const char *caveat = proofhouse_job_result(job)->caveat;
    if (caveat)
        cli_warn(run, caveat);
}

ph_status cli_read_job_options(proofhouse_job_options *options, const cli_run *run, ph_error *error)
{
    const char *text = run->options[CLI_PARTITION];
    uint64_t chosen = 0;
    if (text && (!ph_parse_count(&chosen, text) || chosen >= PH_MOST_PARTITIONS))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "there is no partition \"%s\": partitions are numbered from 0", text);
    *options = (proofhouse_job_options){.size = sizeof *options,
                                        .first_partition = (unsigned)chosen,
                                        .partition_count = text != NULL};
    const char *miner = run->options[CLI_MINER];
    return miner ? read_miner(&options->miner, miner, error) : PH_OK;
}

proofhouse_status cli_create_job(proofhouse_job **job, cli_run *run)
{
    proofhouse_job_options options;
    ph_error cause;
    const ph_status status = cli_read_job_options(&options, run, &cause);
    return status == PH_OK
               ? proofhouse_job_create(job, run->context, proofhouse_file(run->files[0]), &options,
                                       &run->error)
               : cli_result(run, status, &cause);
}

/* The slash makes a missing folder count as a folder, so the message names the missing file. */
proofhouse_input cli_parameters(const cli_run *run)
{
    static char path[PATH_MAX];
    const char *folder = getenv("FIL_PROOFS_PARAMETER_CACHE");
    if (run->options[CLI_PARAMS])
        return proofhouse_file(run->options[CLI_PARAMS]);
    if (!folder || !*folder)
        folder = "/var/tmp/filecoin-proof-parameters";
    snprintf(path, sizeof path, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    return proofhouse_file(path);
}
