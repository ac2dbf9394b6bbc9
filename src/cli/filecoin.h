/* What the filecoin commands share. `prove` and `verify` use the public API. The others are tools
 * for development, which use the circuit directly. */
#ifndef PH_CLI_FILECOIN_H
#define PH_CLI_FILECOIN_H

#include "cli/command.h"
#include "filecoin/common/request.h"
#include "kernel/backend.h"

/* The state of a tool. Everything in it is released when the command ends, however it ends. */
struct cli_filecoin {
    cli_run *run;
    ph_job *job;
    const ph_backend *backend;
    ph_vanilla vanilla;
    ph_assignment assignment;
    char *paths[2];
    ph_output outputs[2];
};

/* The `run` of each tool, which calls its `run_filecoin`. */
proofhouse_status cli_run_filecoin(cli_run *run);

/* Reads --partition and --miner. */
ph_status cli_read_job_options(proofhouse_job_options *options, const cli_run *run,
                               ph_error *error);

/* Reads --kind, and the size in files[0], into f->vanilla, which is blank. */
ph_status cli_choose_circuit(cli_filecoin *f);

/* Warns of whatever the job could not check. */
void cli_warn_of_caveat(cli_run *run, proofhouse_job *job);

/* Creates a job for files[0], with the partition that --partition chooses. */
proofhouse_status cli_create_job(proofhouse_job **job, cli_run *run);

/* The file or the folder of --params, or else Filecoin's folder. */
proofhouse_input cli_parameters(const cli_run *run);

#endif
