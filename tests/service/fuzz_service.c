/* The lines of the input serve as a path, as headers and as a command line. Nothing is run. */
#include "cli/service/arguments.h"
#include "http/access.h"
#include "http/path.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void try_path(const char *path)
{
    char name[NAME_MAX + 1];
    if (ph_match_path(name, "/v1/circuits/{name}/jobs", path))
        require(name[0] && strlen(name) + strlen("/v1/circuits//jobs") <= strlen(path));
}

static void try_headers(const ph_credentials *credentials)
{
    ph_error error;
    const ph_access unknowable = {.needs_token = true, .has_read_token = true};
    const ph_access_rule page = {.takes_read_token = true, .takes_password = true};
    require(ph_access_check(&unknowable, credentials, page, &error) == PH_HTTP_UNAUTHORIZED);
    if (ph_access_check(&(ph_access){0}, credentials, (ph_access_rule){0}, &error) == PH_NO_PROBLEM)
        require(!credentials->host || strchr("[1lL", credentials->host[0]));
}

static void try_command_line(char **words)
{
    ph_service_arguments arguments;
    ph_error error;
    ph_asks_for_json_log(words);
    const ph_status status = ph_parse_service_arguments(&arguments, words, &error);
    require(status == PH_OK || status == PH_BAD_ARGUMENT);
    if (status != PH_OK || arguments.help || arguments.version)
        return;
    const ph_service_settings *settings = &arguments.settings;
    if (arguments.command->role == PH_SUBMIT)
        require(settings->operands[2] && settings->client.retry_for >= 0);
    else
        require(settings->host.keys && settings->host.batch_size > 0 &&
                settings->host.generator_timeout > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *rest = text;
    char *words[MOST_WORDS + 1] = {NULL};
    for (size_t i = 0; i < MOST_WORDS; i++)
        words[i] = strsep(&rest, "\n");
    try_path(text);
    try_headers(&(ph_credentials){words[0], words[1], words[2]});
    try_command_line(words);
    free(text);
    return 0;
}
