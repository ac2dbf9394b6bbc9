#include "cli/filecoin.h"

#include "api/call.h"
#include "base/quantity.h"
#include "base/text.h"
#include "filecoin/phase1_read.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

proofhouse_status cli_run_filecoin(cli_run *run)
{
    ph_call call;
    cli_filecoin f = {.run = run, .job = &call.job};
    ph_status status = ph_call_begin(&call, run->context, run->monitor, NULL, 0);
    if (status == PH_OK) {
        f.backends = call.backends;
        f.backend = call.backends->on_curve[PH_BLS12_381];
        status = run->command->run_filecoin(&f);
    }
    for (size_t i = 0; i < PH_LENGTH(f.outputs); i++) {
        ph_output_close(&f.outputs[i]);
        free(f.paths[i]);
    }
    ph_sector_key_close(&f.key);
    ph_input_close(&f.key_file);
    ph_assignment_free(&f.assignment);
    ph_phase1_free(&f.phase1);
    return ph_call_end(&call, status, &run->error);
}

static ph_status select_partitions(cli_filecoin *f, const char *text, ph_error *error)
{
    const ph_sector *sector = f->phase1.sector;
    f->end_partition = sector->partitions;
    if (!text)
        return PH_OK;
    uint64_t chosen = 0;
    if (!ph_parse_count(&chosen, text) || chosen >= sector->partitions)
        return ph_fail(
            error, PH_BAD_ARGUMENT,
            "there is no partition \"%s\": a %s sector has %u partition%s, counted from 0", text,
            sector->name, sector->partitions, PH_PLURAL(sector->partitions));
    f->first_partition = (unsigned)chosen;
    f->end_partition = f->first_partition + 1;
    return PH_OK;
}

ph_status cli_read_phase1(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    ph_job_phase(f->job, "parse");
    ph_input input = {0};
    ph_status status = ph_input_open(&input, f->run->files[0], error);
    if (status == PH_OK)
        status = ph_phase1_read(&f->phase1, &input, f->job);
    ph_input_close(&input);
    PH_TRY(status);
    return select_partitions(f, f->run->options[CLI_PARTITION], error);
}

ph_status cli_open_key_file(cli_filecoin *f, const char *extension)
{
    ph_error *error = &f->job->error;
    const char *given = f->run->options[CLI_PARAMS];
    struct stat found;
    if (given && (stat(given, &found) != 0 || !S_ISDIR(found.st_mode)))
        return ph_input_open(&f->key_file, given, error);
    const char *folder = given ? given : getenv("FIL_PROOFS_PARAMETER_CACHE");
    if (!folder || !*folder)
        folder = "/var/tmp/filecoin-proof-parameters";
    const ph_sector *sector = f->phase1.sector;
    PH_TRY(ph_sector_key_path(&f->paths[0], sector, folder, extension, error));
    if (access(f->paths[0], F_OK) != 0 && errno == ENOENT)
        return ph_fail(error, PH_IO_ERROR,
                       "the parameters for %s sectors are missing: there is no %s. Name their "
                       "folder with --params or FIL_PROOFS_PARAMETER_CACHE, or make development "
                       "ones with `proofhouse filecoin setup`.",
                       sector->name, f->paths[0]);
    return ph_input_open(&f->key_file, f->paths[0], error);
}

ph_status cli_blame_phase1(cli_filecoin *f, ph_status status)
{
    if (status == PH_INVALID)
        ph_error_prefix(&f->job->error, "%s: ", f->run->files[0]);
    return status;
}
