#include "base/completion.h"
#include "base/cores.h"
#include "base/streams.h"
#include "cli/arguments.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/service_exec.h"
#include "cli/version.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_INVALID = 1, EXIT_COULD_NOT_RUN = 2 };

static int complain(const char *message, int exit_status)
{
    fprintf(stderr, "proofhouse: %s\n", message);
    return exit_status;
}

static ph_status write_trace(ph_output *output, const cli_observer *observer, const char *command,
                             ph_error *error)
{
    char *text = NULL;
    PH_TRY(ph_timeline_trace(&text, &observer->timeline, "proofhouse", command,
                             observer->activities.events, error));
    const ph_status status = ph_output_write(output, text, strlen(text), error);
    free(text);
    return status == PH_OK ? ph_output_commit(output, 1, error) : status;
}

static unsigned chosen_threads(const cli_arguments *arguments)
{
    if (arguments->threads > 0 || !arguments->command->default_threads)
        return arguments->threads;
    return arguments->command->default_threads(arguments->files);
}

/* A ceremony's steps can take hours, and often run where there is no terminal. */
static cli_progress_log progress_log(const cli_arguments *arguments)
{
    if (!arguments->command->run_ceremony)
        return CLI_LOG_NOTHING;
    return arguments->verbose ? CLI_LOG_EVERY_PHASE : CLI_LOG_SLOW_PHASES;
}

static int run_observed(const cli_arguments *arguments, cli_observer *observer)
{
    const proofhouse_monitor monitor =
        cli_observer_start(observer, arguments->command->name, progress_log(arguments));
    cli_run run = {.command = arguments->command,
                   .files = arguments->files,
                   .options = arguments->options,
                   .observer = observer,
                   .monitor = &monitor};
    observer->activities.events = arguments->trace ? json_array() : NULL;
    const bool has_limit = arguments->command->takes[CLI_MEMORY_LIMIT];
    const proofhouse_options options = {.size = sizeof options,
                                        .backend = arguments->backend,
                                        .threads = chosen_threads(arguments),
                                        .memory_limit = has_limit && !arguments->memory_limit
                                                            ? ph_usable_memory()
                                                            : arguments->memory_limit,
                                        .device_memory = arguments->device_memory,
                                        .on_device_event = cli_observer_device_event,
                                        .user = observer};
    proofhouse_status status = proofhouse_context_create_with(&run.context, &options, &run.error);
    if (status == PROOFHOUSE_OK)
        status = arguments->command->run(&run);
    cli_observer_finish(observer);
    const bool has_run = status == PROOFHOUSE_OK || status == PROOFHOUSE_INVALID;
    if (arguments->timings && has_run)
        cli_observer_report(observer, run.context);
    proofhouse_context_destroy(run.context);
    if (status == PROOFHOUSE_OK)
        return EXIT_DONE;
    return complain(run.error.message, has_run ? EXIT_INVALID : EXIT_COULD_NOT_RUN);
}

static int run_traced(const cli_arguments *arguments, ph_output *trace)
{
    ph_error error;
    cli_observer observer;
    if (arguments->trace && cli_open_json_output(trace, arguments->trace, &error) != PH_OK)
        return complain(error.message, EXIT_COULD_NOT_RUN);
    int exit_status = run_observed(arguments, &observer);
    if (arguments->trace && exit_status != EXIT_COULD_NOT_RUN &&
        write_trace(trace, &observer, arguments->command->name, &error) != PH_OK)
        exit_status = complain(error.message, EXIT_COULD_NOT_RUN);
    json_decref(observer.activities.events);
    return exit_status;
}

static int dispatch(const cli_arguments *arguments)
{
    if (arguments->version) {
        cli_print_version(stdout);
        return EXIT_DONE;
    }
    if (arguments->help || !arguments->command) {
        cli_print_help(arguments->help ? stdout : stderr, arguments);
        return arguments->help ? EXIT_DONE : EXIT_COULD_NOT_RUN;
    }
    ph_output trace = {0};
    const int exit_status = run_traced(arguments, &trace);
    ph_output_close(&trace);
    return exit_status;
}

int main(int argc, char **argv)
{
    (void)argc;
    if (!ph_occupy_closed_streams())
        return EXIT_COULD_NOT_RUN;
    /* A closed pipe or a file size limit is then an error with a message, like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    if (ph_asks_for_completions(argv)) {
        cli_print_completions(argv);
        return EXIT_DONE;
    }
    cli_arguments arguments;
    ph_error error;
    if (cli_parse_arguments(&arguments, argv, &error) != PH_OK)
        return complain(error.message, EXIT_COULD_NOT_RUN);
    if (arguments.is_service) {
        cli_become_service(argv, &error);
        return complain(error.message, EXIT_COULD_NOT_RUN);
    }
    const int exit_status = dispatch(&arguments);
    return ph_flush_standard_output(&error) == PH_OK ? exit_status
                                                     : complain(error.message, EXIT_COULD_NOT_RUN);
}
