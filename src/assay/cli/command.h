/* What a command is, and what it is given. */
#ifndef AS_CLI_COMMAND_H
#define AS_CLI_COMMAND_H

#include "assay/cli/arguments.h"
#include "assay/measure/bench.h"
#include "base/output.h"

typedef struct {
    as_arguments arguments;
    as_bench bench; /* Open for the commands that run anything. */
    as_record record;
    ph_output exports[AS_EXPORT_COUNT];
    char *kept_at; /* Where the record is, if the user named no file for it. */
    char *journal; /* To remove, once the export that replaces it is safe. */
    ph_error error;
} as_invocation;

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    const char *example;
    unsigned places; /* Of the options that it takes. */
    /* Fills the record, which is then reported. PH_CANCELLED still reports it. */
    ph_status (*run)(as_invocation *invocation);
} as_command;

extern const as_command as_compare_command, as_measure_command, as_run_command, as_init_command,
    as_report_command, as_import_command, as_trace_command, as_profile_command, as_load_command,
    as_scale_command;

/* Gives the options a seed, if the user has not. */
void as_choose_seed(json_t *options);

/* Runs the record's cases, with a journal and a progress line, or resumes them. */
ph_status as_perform(as_invocation *invocation);

/* Opens the exports before any work, so that a bad path costs nothing. */
ph_status as_open_exports(as_invocation *invocation);

/* Judges the record, prints the summary, writes the exports, and gives the exit status that the
 * decisions call for. */
ph_status as_publish(as_invocation *invocation, int *exit_status);

/* Fails if an export would replace this file. */
ph_status as_spare_from_exports(as_invocation *invocation, const char *path, as_export first);

#endif
