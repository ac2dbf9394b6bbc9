#include "assay/cli/help.h"
#include "assay/judge/verdict.h"
#include "assay/support/alloc.h"
#include "base/completion.h"
#include "base/streams.h"

#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_INTERRUPTED = 130 };

static const as_command *const COMMANDS[] = {&as_compare_command,
                                             &as_measure_command,
                                             &as_scale_command,
                                             &as_load_command,
                                             &as_run_command,
                                             &as_init_command,
                                             &as_report_command,
                                             &as_import_command,
                                             &as_trace_command,
                                             &as_profile_command,
                                             NULL};

static int complain(const ph_error *error)
{
    fprintf(stderr, "assay: %s\n", error->message);
    return AS_COULD_NOT_RUN;
}

static int carry_out(const as_command *command, as_invocation *in)
{
    const bool runs_commands =
        command->places & (AS_WHEN_RUNNING | AS_WHEN_LOADING | AS_WHEN_PROFILING);
    if (runs_commands && as_bench_open(&in->bench, &in->error) != PH_OK)
        return complain(&in->error);
    /* Only now, or the commands would inherit it. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (as_open_exports(in) != PH_OK)
        return complain(&in->error);
    const ph_status status = command->run(in);
    as_bench_close(&in->bench);
    if (status != PH_OK && status != PH_CANCELLED)
        return complain(&in->error);
    int exit_status = 0;
    if (in->record.case_count > 0 && as_publish(in, &exit_status) != PH_OK)
        return complain(&in->error);
    return status == PH_CANCELLED ? EXIT_INTERRUPTED : exit_status;
}

static int invoke(const as_command *command, char **words)
{
    as_invocation in = {0};
    int exit_status = 0;
    if (as_parse_arguments(&in.arguments, words, command->places, &in.error) != PH_OK)
        exit_status = complain(&in.error);
    else if (in.arguments.help)
        as_print_command_help(stdout, command);
    else
        exit_status = carry_out(command, &in);
    as_bench_close(&in.bench);
    for (size_t i = 0; i < AS_EXPORT_COUNT; i++)
        ph_output_close(&in.exports[i]);
    as_record_free(&in.record);
    as_arguments_free(&in.arguments);
    free(in.kept_at);
    free(in.journal);
    return exit_status;
}

static int dispatch(char **words)
{
    const char *name = words[0];
    for (const as_command *const *command = COMMANDS; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return invoke(*command, words);
    }
    if (strcmp(name, "--version") == 0) {
        puts("assay " PH_VERSION);
        return 0;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        as_print_overview(stdout, COMMANDS);
        return 0;
    }
    ph_error error;
    ph_error_set(&error, "there is no command \"%s\". Try `assay --help`.", name);
    return complain(&error);
}

int main(int argc, char **argv)
{
    if (!ph_occupy_closed_streams() || sodium_init() < 0)
        return AS_COULD_NOT_RUN;
    as_route_json_allocation();
    if (argc < 2) {
        as_print_overview(stderr, COMMANDS);
        return AS_COULD_NOT_RUN;
    }
    if (ph_asks_for_completions(argv)) {
        as_print_completions(COMMANDS, argv[2]);
        return 0;
    }
    const int exit_status = dispatch(argv + 1);
    ph_error error;
    return ph_flush_standard_output(&error) == PH_OK ? exit_status : complain(&error);
}
