#include "cli/command.h"

#include "api/call.h"
#include "backend/select.h"
#include "cli/overwrite.h"

#include <stdio.h>
#include <string.h>

const cli_command *const cli_commands[] = {&cli_groth16_fullprove,
                                           &cli_wtns_calculate,
                                           &cli_prove,
                                           &cli_verify,
                                           &cli_setup,
                                           &cli_export_vk,
                                           &cli_info,
                                           &cli_check,
                                           &cli_wtns_export_json,
                                           &cli_zkey_import_json,
                                           &cli_devices,
                                           &cli_groth16_setup,
                                           &cli_zkey_contribute,
                                           &cli_zkey_beacon,
                                           &cli_zkey_verify,
                                           &cli_zkey_verify_init,
                                           &cli_zkey_verify_contributions,
                                           &cli_powersoftau_verify,
                                           &cli_export_contract,
                                           &cli_export_calldata,
                                           &cli_groth16_prove,
                                           &cli_groth16_verify,
                                           &cli_wtns_check,
                                           &cli_r1cs_info,
                                           &cli_zkey_export_vk,
                                           &cli_filecoin_prove,
                                           &cli_filecoin_verify,
                                           &cli_filecoin_setup,
                                           &cli_filecoin_shape,
                                           &cli_filecoin_sample,
                                           &cli_filecoin_synth,
                                           &cli_filecoin_check_params,
                                           NULL};

const cli_option_help cli_options[CLI_OPTION_COUNT] = {
    [CLI_FORCE] = {.name = "--force",
                   .help = "replace an existing key, or export a contract for an unsafe one"},
    [CLI_PARAMS] =
        {.name = "--params",
         .value = "PATH",
         .help = "Filecoin's parameters or their folder (default: $FIL_PROOFS_PARAMETER_CACHE)"},
    [CLI_PARTITION] = {.name = "--partition",
                       .value = "K",
                       .help = "only this partition, counting from 0"},
    [CLI_KIND] = {.name = "--kind",
                  .value = "KIND",
                  .help = "porep, snap, window or winning (default: porep)"},
    [CLI_MINER] = {.name = "--miner",
                   .value = "ID",
                   .help = "the miner, such as f01000, whose true challenges are derived"},
    [CLI_PUBLIC] = {.name = "--public",
                    .value = "FILE",
                    .help = "also write each partition's public inputs, as JSON"},
    [CLI_CHECK] = {.name = "--check",
                   .help = "sum every row's terms again, and compare with what synthesis found"},
    [CLI_SYMBOLS] = {.name = "--sym",
                     .value = "FILE",
                     .help = "the signals' names (default: the .sym that circom wrote)"},
    [CLI_SHOW_VALUES] = {.name = "--show-values",
                         .help = "print the values in a failing constraint"},
    [CLI_NO_CACHE] = {.name = "--no-cache", .help = "neither read nor record the module's tape"},
    [CLI_LOG] = {.name = "--log", .help = "print the circuit's log() on standard error"},
    [CLI_TIMEOUT] = {.name = "--timeout",
                     .value = "TIME",
                     .help = "the most processor time for the witness (default: 10m)"},
    [CLI_JSON] = {.name = "--json", .help = "describe the file as one JSON object"},
    [CLI_NAME] = {.name = "--name",
                  .value = "TEXT",
                  .help = "a name for the contribution, which the key records (or -n)",
                  .letter = 'n'},
    [CLI_ENTROPY] = {.name = "--entropy",
                     .value = "TEXT",
                     .help = "mixed into the secret, or - to read it from standard input (or -e)",
                     .letter = 'e'},
    [CLI_MEMORY_LIMIT] =
        {.name = "--memory-limit",
         .value = "SIZE",
         .help = "stay under it, or refuse at once (default: the cgroup's or machine's)"},
    [CLI_DEVICE_MEMORY] = {.name = "--device-memory",
                           .value = "SIZE",
                           .help = "for each GPU (default: 85% of what is free)"},
};

const cli_option_help cli_common_options[CLI_COMMON_OPTION_COUNT] = {
    [CLI_THREADS] = {"--threads", "N",
                     "threads to use (default: the cores that affinity and the cgroup allow)", 0},
    [CLI_BACKEND] = {"--backend", "NAME", PH_BACKEND_NAMES " (default: auto)", 0},
    [CLI_TIMINGS] = {"--timings", NULL,
                     "print each phase's time, and the peak memory, on standard error", 0},
    [CLI_TRACE] = {"--trace", "FILE",
                   "write the phases as Chrome trace events, which Perfetto opens", 0},
    [CLI_VERBOSE] = {"--verbose", NULL, "where a ceremony's progress is logged, log every phase",
                     'v'},
    [CLI_HELP] = {"--help", NULL, "show help", 'h'},
    [CLI_VERSION] = {"--version", NULL, "show the version, and which optional parts were built", 0},
};

bool cli_is_in_family(const cli_command *command, const char *family)
{
    return strncmp(command->name, family, strlen(family)) == 0 &&
           command->name[strlen(family)] == ' ';
}

proofhouse_status cli_result(cli_run *run, ph_status status, const ph_error *cause)
{
    return ph_publish(status, cause, &run->error);
}

ph_status cli_open_result(ph_output *output, const char *path, ph_file_kind kind, ph_error *error)
{
    PH_TRY(ph_output_open(output, path, true, error));
    return output->target ? ph_check_replaceable(path, kind, error) : PH_OK;
}

proofhouse_status cli_open_outputs(cli_run *run, ph_output *outputs, size_t first, size_t count)
{
    ph_error cause;
    ph_status status = PH_OK;
    for (size_t i = 0; i < count && status == PH_OK; i++)
        status = cli_open_json_output(&outputs[i], run->files[first + i], &cause);
    return cli_result(run, status, &cause);
}

static ph_status write_all(ph_output *outputs, char *const *texts, size_t count, ph_error *error)
{
    for (size_t i = 0; i < count; i++)
        PH_TRY(ph_output_write(&outputs[i], texts[i], strlen(texts[i]), error));
    return ph_output_commit(outputs, count, error);
}

proofhouse_status cli_finish_outputs(cli_run *run, proofhouse_status status, ph_output *outputs,
                                     char **texts, size_t count)
{
    if (status == PROOFHOUSE_OK) {
        ph_error cause;
        cli_observer_erase(run->observer);
        cli_observer_phase(run->observer, "write");
        status = cli_result(run, write_all(outputs, texts, count, &cause), &cause);
    }
    for (size_t i = 0; i < count; i++) {
        ph_output_close(&outputs[i]);
        proofhouse_free(texts[i]);
    }
    return status;
}

proofhouse_status cli_open_key(cli_run *run, proofhouse_key **key, const char *path)
{
    return proofhouse_key_open(key, run->context, proofhouse_file(path), run->monitor, &run->error);
}

void cli_print(cli_run *run, const char *text)
{
    cli_observer_erase(run->observer);
    fputs(text, stdout);
}

void cli_warn(cli_run *run, const char *text)
{
    if (!text)
        return;
    cli_observer_erase(run->observer);
    fflush(stdout); /* In a log of both streams, the warning then follows the result. */
    fprintf(stderr, "proofhouse: warning: %s\n", text);
}
