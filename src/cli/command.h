/* What a command is, and what it is given. */
#ifndef PH_CLI_COMMAND_H
#define PH_CLI_COMMAND_H

#include <proofhouse/proofhouse.h>

#include "base/output.h"
#include "cli/observer.h"

enum { CLI_MOST_FILES = 4 };

typedef struct {
    const char *files[CLI_MOST_FILES]; /* The inputs, then the outputs. */
    bool force;
    proofhouse_context *context;
    cli_observer *observer;
    const proofhouse_monitor *monitor;
    proofhouse_error error;
} cli_run;

typedef struct {
    const char *name;
    const char *files;
    const char *summary;
    const char *details;
    const char *example;
    size_t input_count;
    size_t output_count;
    bool takes_force;
    proofhouse_status (*run)(cli_run *run);
} cli_command;

extern const cli_command cli_prove, cli_verify, cli_setup, cli_export_vk, cli_info, cli_check;

/* Ends with null. */
extern const cli_command *const cli_commands[];

/* Turns the result of an internal function into a command's. */
proofhouse_status cli_result(cli_run *run, ph_status status, const ph_error *cause);

/* Opens an output for JSON, unless that would replace a key, a witness or a circuit. */
ph_status cli_open_json_output(ph_output *output, const char *path, ph_error *error);

/* Opens the command's outputs, which start at files[first], before any long work. */
proofhouse_status cli_open_outputs(cli_run *run, ph_output *outputs, size_t first, size_t count);

/* If `status` is a success, writes one text to each output and commits them together. Either way,
 * it closes the outputs and frees the texts. */
proofhouse_status cli_finish_outputs(cli_run *run, proofhouse_status status, ph_output *outputs,
                                     char **texts, size_t count);

/* Opens files[0] as a key. */
proofhouse_status cli_open_key(cli_run *run, proofhouse_key **key);

/* Prints a result on standard output, clear of any progress bar. */
void cli_print(cli_run *run, const char *text);

#endif
