/* What a command is, and what it is given. */
#ifndef PH_CLI_COMMAND_H
#define PH_CLI_COMMAND_H

#include <proofhouse/proofhouse.h>

#include "base/output.h"
#include "cli/observer.h"

enum { CLI_MOST_FILES = 4 };

/* The options that only some commands take. */
typedef enum {
    CLI_FORCE,
    CLI_PARAMS,
    CLI_PARTITION,
    CLI_KIND,
    CLI_MINER,
    CLI_PUBLIC,
    CLI_CHECK,
    CLI_MEMORY_LIMIT,
    CLI_DEVICE_MEMORY,
    CLI_OPTION_COUNT
} cli_option;

typedef struct {
    const char *name;
    const char *value; /* What help calls it, or null if the option takes none. */
    const char *help;
} cli_option_help;

extern const cli_option_help cli_options[CLI_OPTION_COUNT];

typedef struct cli_command cli_command;
typedef struct cli_filecoin cli_filecoin;

typedef struct {
    const cli_command *command;
    const char *const *files;   /* Plain words, then the inputs, then the outputs. */
    const char *const *options; /* Null for each that was not given. */
    proofhouse_context *context;
    cli_observer *observer;
    const proofhouse_monitor *monitor;
    proofhouse_error error;
} cli_run;

struct cli_command {
    const char *name;
    const char *files;
    const char *summary;
    const char *details;
    const char *example;
    size_t word_count;
    size_t input_count;
    size_t output_count;
    bool takes[CLI_OPTION_COUNT];
    proofhouse_status (*run)(cli_run *run);
    /* For a command whose `run` is cli_run_filecoin. */
    ph_status (*run_filecoin)(cli_filecoin *filecoin);
};

extern const cli_command cli_prove, cli_verify, cli_setup, cli_export_vk, cli_info, cli_check,
    cli_devices;
extern const cli_command cli_filecoin_prove, cli_filecoin_verify, cli_filecoin_setup,
    cli_filecoin_shape, cli_filecoin_sample, cli_filecoin_synth, cli_filecoin_check_params;

/* Ends with null. */
extern const cli_command *const cli_commands[];

/* Turns the result of an internal function into a command's. */
proofhouse_status cli_result(cli_run *run, ph_status status, const ph_error *cause);

/* Opens an output for JSON or for a binary proof, unless it would replace a key, a witness or a
 * circuit. A binary proof does not replace JSON either. */
ph_status cli_open_result(ph_output *output, const char *path, bool is_json, ph_error *error);

static inline ph_status cli_open_json_output(ph_output *output, const char *path, ph_error *error)
{
    return cli_open_result(output, path, true, error);
}

/* Opens the command's outputs, which start at files[first], before any long work. */
proofhouse_status cli_open_outputs(cli_run *run, ph_output *outputs, size_t first, size_t count);

/* If `status` is a success, writes one text to each output and commits them together. Either way,
 * it closes the outputs and frees the texts. */
proofhouse_status cli_finish_outputs(cli_run *run, proofhouse_status status, ph_output *outputs,
                                     char **texts, size_t count);

/* Opens files[0] as a key. */
proofhouse_status cli_open_key(cli_run *run, proofhouse_key **key);

/* These print clear of any progress bar: a result on standard output, or a warning. */
void cli_print(cli_run *run, const char *text);
void cli_warn(cli_run *run, const char *text);

#endif
