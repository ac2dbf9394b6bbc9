/* proofhouse-service, which `proofhouse` becomes for serve, worker and submit. */
#include <proofhouse/proofhouse.h>

#include "base/streams.h"
#include "farm/farm.h"
#include "service/arguments.h"

#include <signal.h>

enum { EXIT_DONE = 0, EXIT_INVALID = 1, EXIT_COULD_NOT_RUN = 2 };

static ph_status work(const ph_service_settings *settings, ph_error *error)
{
    ph_host host;
    ph_status status = ph_host_open(&host, settings, error);
    if (status == PH_OK)
        status = ph_run_worker(&host, error);
    ph_host_close(&host);
    return status;
}

static ph_status run(char **argv, ph_error *error)
{
    ph_service_arguments arguments;
    PH_TRY(ph_parse_service_arguments(&arguments, argv, error));
    if (arguments.version)
        printf("proofhouse %s\n", proofhouse_version());
    else if (arguments.help)
        ph_print_service_help(stdout, arguments.command);
    else if (arguments.command->role == PH_WORKER)
        return work(&arguments.settings, error);
    else
        return ph_fail(error, PH_BAD_ARGUMENT, "%s is not in this build", arguments.command->name);
    return ph_flush_standard_output(error);
}

int main(int argc, char **argv)
{
    (void)argc;
    if (!ph_occupy_closed_streams())
        return EXIT_COULD_NOT_RUN;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    ph_error error;
    const ph_status status = run(argv, &error);
    if (status == PH_OK)
        return EXIT_DONE;
    ph_log("%s", error.message);
    return status == PH_INVALID ? EXIT_INVALID : EXIT_COULD_NOT_RUN;
}
