/* proofhouse-service, which `proofhouse` becomes for serve, worker and submit. */
#include "base/completion.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/signals.h"
#include "base/streams.h"
#include "cli/service/arguments.h"
#include "cli/service/cuzk_config.h"
#include "cli/service/serve.h"
#include "cli/service/submit.h"
#include "cli/version.h"

#include <signal.h>
#include <sodium.h>
#include <stdlib.h>

enum { EXIT_DONE = 0, EXIT_INVALID = 1, EXIT_COULD_NOT_RUN = 2 };

static ph_status run_command(ph_role role, ph_service_settings *settings, ph_error *error)
{
    if (sodium_init() < 0)
        return ph_fail(error, PH_IO_ERROR, "cannot start libsodium");
    ph_defer_hangup(role != PH_SUBMIT);
    ph_buffer token = {0};
    ph_status status =
        role == PH_WORKER ? PH_OK : ph_read_token(&token, settings->secrets.token, error);
    unsetenv(PH_TOKEN_VARIABLE); /* Witness generators have no need of it. */
    if (status == PH_OK && role == PH_SERVE)
        status = ph_serve(settings, token.data, error);
    else if (status == PH_OK && role == PH_SUBMIT)
        status = ph_submit(settings, token.data, error);
    else if (status == PH_OK)
        status = ph_work_for_farm(settings, error);
    ph_buffer_free(&token);
    return status;
}

static ph_status serve_with_cuzk_config(char **argv, const char *path, ph_error *error)
{
    ph_cuzk_config config;
    ph_service_arguments arguments;
    char **words = NULL;
    PH_TRY(ph_cuzk_config_read(&config, path, error));
    ph_cuzk_config_log(&config, path);
    ph_status status = ph_cuzk_config_prepend(&words, &config, argv, error);
    if (status == PH_OK)
        status = ph_parse_service_arguments(&arguments, words, error);
    if (status == PH_OK)
        status = run_command(PH_SERVE, &arguments.settings, error);
    free(words);
    ph_cuzk_config_free(&config);
    return status;
}

static ph_status run(char **argv, ph_error *error)
{
    if (ph_asks_for_completions(argv)) {
        ph_print_service_completions(argv[2]);
        return PH_OK;
    }
    ph_service_arguments arguments;
    PH_TRY(ph_parse_service_arguments(&arguments, argv, error));
    if (arguments.version)
        cli_print_version(stdout);
    else if (arguments.help)
        ph_print_service_help(stdout, arguments.command);
    else if (arguments.settings.cuzk_config)
        return serve_with_cuzk_config(argv, arguments.settings.cuzk_config, error);
    else
        return run_command(arguments.command->role, &arguments.settings, error);
    return ph_flush_standard_output(error);
}

int main(int argc, char **argv)
{
    (void)argc;
    if (!ph_occupy_closed_streams())
        return EXIT_COULD_NOT_RUN;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    ph_defer_hangup(true);
    /* Jansson would otherwise seed itself at its first use, perhaps in several threads at once. */
    json_object_seed(0);
    if (ph_asks_for_json_log(argv))
        ph_log_use_json();

    ph_error error;
    const ph_status status = run(argv, &error);
    if (status == PH_OK)
        return EXIT_DONE;
    ph_log_at(PH_LOG_ERROR, "%s", error.message);
    return status == PH_INVALID ? EXIT_INVALID : EXIT_COULD_NOT_RUN;
}
