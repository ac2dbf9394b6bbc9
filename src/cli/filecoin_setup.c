#include "cli/filecoin.h"
#include "filecoin/common/params_setup.h"

#include <sys/stat.h>

/* Makes the folders on the way to the last name in `path`. Opening the file reports any failure. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static ph_status open_outputs(cli_filecoin *f)
{
    static const char *const extensions[] = {"params", "vk"};
    ph_error *error = &f->job->error;
    for (size_t i = 0; i < PH_LENGTH(extensions); i++) {
        PH_TRY(ph_filecoin_key_path(&f->paths[i], f->vanilla.kind, f->vanilla.sector,
                                    f->run->files[1], extensions[i], error));
        make_folders(f->paths[i]);
        const ph_status status = ph_output_open(&f->outputs[i], f->paths[i], false, error);
        if (status == PH_FILE_EXISTS)
            return ph_fail(error, status, "%s already exists, and setup never replaces parameters",
                           f->paths[i]);
        PH_TRY(status);
    }
    return PH_OK;
}

static ph_status set_up(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    PH_TRY(cli_choose_circuit(f));
    const ph_partition blank = {.vanilla = &f->vanilla};
    if (!*f->run->files[1] || strcmp(f->run->files[1], "-") == 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "filecoin setup needs a folder, not \"%s\"",
                       f->run->files[1]);
    PH_TRY(open_outputs(f));
    ph_circuit circuit = f->vanilla.kind->circuit(&blank, f->backend->curve->fr);
    PH_TRY(ph_circuit_count(&circuit, f->job));
    PH_TRY(ph_params_setup(&f->outputs[0], &f->outputs[1], &circuit, f->backend, f->job));
    ph_job_phase(f->job, "sync");
    for (size_t i = 0; i < PH_LENGTH(f->outputs); i++)
        PH_TRY(ph_output_sync(&f->outputs[i], error));
    PH_TRY(ph_output_commit(f->outputs, PH_LENGTH(f->outputs), error));
    cli_warn(f->run, "these parameters are for development only. They carry the names\n"
                     "of Filecoin's, but the network accepts no proof made with them.");
    return PH_OK;
}

const cli_command cli_filecoin_setup = {
    .name = "filecoin setup",
    .files = "SIZE DIR",
    .summary = "Make a .params and a .vk, for development only.",
    .details =
        "SIZE is 2KiB, 8MiB, 512MiB, 32GiB or 64GiB. The files get Filecoin's names, and never\n"
        "replace others. One party draws their secrets, and could forge proofs.",
    .example = "2KiB parameters",
    .word_count = 2,
    .takes = {[CLI_KIND] = true, [CLI_MEMORY_LIMIT] = true},
    .run = cli_run_filecoin,
    .run_filecoin = set_up,
};
