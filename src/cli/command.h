/* What a command is, and what it is given. */
#ifndef PH_CLI_COMMAND_H
#define PH_CLI_COMMAND_H

#include <proofhouse/proofhouse.h>

#include "base/file_kind.h"
#include "base/output.h"
#include "cli/observer.h"

enum { CLI_MOST_FILES = 5 };

#define CLI_KEY_EXISTS "%s already exists. Pass --force to replace it."

/* The options that only some commands take. */
typedef enum {
    CLI_FORCE,
    CLI_PARAMS,
    CLI_PARTITION,
    CLI_KIND,
    CLI_MINER,
    CLI_PUBLIC,
    CLI_CHECK,
    CLI_SYMBOLS,
    CLI_SHOW_VALUES,
    CLI_NO_CACHE,
    CLI_LOG,
    CLI_TIMEOUT,
    CLI_JSON,
    CLI_NAME,
    CLI_ENTROPY,
    CLI_MEMORY_LIMIT,
    CLI_DEVICE_MEMORY,
    CLI_OPTION_COUNT
} cli_option;

/* The options that every command takes. */
typedef enum {
    CLI_THREADS,
    CLI_BACKEND,
    CLI_TIMINGS,
    CLI_TRACE,
    CLI_VERBOSE,
    CLI_HELP,
    CLI_VERSION,
    CLI_COMMON_OPTION_COUNT
} cli_common_option;

typedef struct {
    const char *name;
    const char *value; /* What help calls it, or null if the option takes none. */
    const char *help;
    char letter; /* Zero if it has no short form. */
} cli_option_help;

extern const cli_option_help cli_options[CLI_OPTION_COUNT];
extern const cli_option_help cli_common_options[CLI_COMMON_OPTION_COUNT];

typedef struct cli_command cli_command;
typedef struct cli_filecoin cli_filecoin;
typedef struct cli_ceremony cli_ceremony;

typedef struct {
    const cli_command *command;
    const char *const *files;   /* Plain words, the inputs, the outputs, and more words. */
    const char *const *options; /* Null for each that was not given. */
    proofhouse_context *context;
    cli_observer *observer;
    const proofhouse_monitor *monitor;
    proofhouse_error error;
} cli_run;

struct cli_command {
    const char *name;
    const char *aliases[4];
    bool is_another_name; /* For a command of ours, so the overview only lists its name. */
    const char *files;
    const char *default_files[CLI_MOST_FILES]; /* Only snarkjs's commands have them. */
    const char *summary;
    const char *details;
    const char *example;
    size_t word_count;
    size_t input_count;
    size_t output_count;
    size_t last_word_count; /* Plain words after the outputs. */
    size_t optional_count;  /* How many of the last files may be left out, and are then null. */
    bool takes[CLI_OPTION_COUNT];
    /* Optional. The threads to start when --threads is not given, or zero for every core. */
    unsigned (*default_threads)(const char *const *files);
    proofhouse_status (*run)(cli_run *run);
    /* For a command whose `run` is cli_run_filecoin. */
    ph_status (*run_filecoin)(cli_filecoin *filecoin);
    /* For a command whose `run` is cli_run_ceremony. */
    ph_status (*run_ceremony)(cli_ceremony *ceremony);
};

extern const cli_command cli_prove, cli_verify, cli_setup, cli_export_vk, cli_info, cli_check,
    cli_devices, cli_zkey_import_json;
extern const cli_command cli_groth16_fullprove, cli_groth16_prove, cli_groth16_verify,
    cli_wtns_calculate, cli_wtns_check, cli_wtns_export_json, cli_r1cs_info, cli_zkey_export_vk;
extern const cli_command cli_groth16_setup, cli_zkey_contribute, cli_zkey_beacon, cli_zkey_verify,
    cli_zkey_verify_init, cli_zkey_verify_contributions, cli_powersoftau_verify,
    cli_export_contract, cli_export_calldata;
extern const cli_command cli_filecoin_prove, cli_filecoin_verify, cli_filecoin_setup,
    cli_filecoin_shape, cli_filecoin_sample, cli_filecoin_synth, cli_filecoin_check_params;

/* Ends with null. */
extern const cli_command *const cli_commands[];

static inline bool cli_is_from_snarkjs(const cli_command *command)
{
    return command->aliases[0] != NULL;
}

/* Whether the command's name has several words, of which this is the first. */
bool cli_is_in_family(const cli_command *command, const char *family);

/* Turns the result of an internal function into a command's. */
proofhouse_status cli_result(cli_run *run, ph_status status, const ph_error *cause);

/* Opens an output, unless ph_check_replaceable refuses it. */
ph_status cli_open_result(ph_output *output, const char *path, ph_file_kind kind, ph_error *error);

static inline ph_status cli_open_json_output(ph_output *output, const char *path, ph_error *error)
{
    return cli_open_result(output, path, PH_FILE_JSON, error);
}

/* Opens the command's outputs, which start at files[first], before any long work. */
proofhouse_status cli_open_outputs(cli_run *run, ph_output *outputs, size_t first, size_t count);

/* If `status` is a success, writes one text to each output and commits them together. Either way,
 * it closes the outputs and frees the texts. */
proofhouse_status cli_finish_outputs(cli_run *run, proofhouse_status status, ph_output *outputs,
                                     char **texts, size_t count);

proofhouse_status cli_open_key(cli_run *run, proofhouse_key **key, const char *path);

/* These print clear of any progress bar: a result on standard output, or a warning, if that is
 * not null. */
void cli_print(cli_run *run, const char *text);
void cli_warn(cli_run *run, const char *text);

#endif
