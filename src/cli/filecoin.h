/* What the filecoin commands share. They reach below the public API. */
#ifndef PH_CLI_FILECOIN_H
#define PH_CLI_FILECOIN_H

#include "cli/command.h"
#include "engine/scheme.h"
#include "filecoin/phase2.h"

/* Everything in it is released when the command ends, however it ends. */
struct cli_filecoin {
    cli_run *run;
    ph_job *job;
    const ph_backend_choice *backends;
    const ph_backend *backend;
    ph_phase1 phase1;
    unsigned first_partition;
    unsigned end_partition;
    ph_assignment assignment;
    char *paths[2];
    ph_input key_file;
    ph_sector_key key;
    ph_output outputs[2];
};

/* The `run` of each command, which calls its `run_filecoin`. */
proofhouse_status cli_run_filecoin(cli_run *run);

/* Reads files[0], and selects all its partitions or that of --partition. */
ph_status cli_read_phase1(cli_filecoin *f);

/* Opens `key_file`: that of --params, or the one with this extension in the parameter folder. */
ph_status cli_open_key_file(cli_filecoin *f, const char *extension);

/* Puts the name of files[0] before the message of an unsatisfied circuit. */
ph_status cli_blame_phase1(cli_filecoin *f, ph_status status);

#endif
