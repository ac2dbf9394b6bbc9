/* The command line of `serve`, `worker` and `submit`. base/arguments.h gives its syntax. */
#ifndef PH_CLI_SERVICE_ARGUMENTS_H
#define PH_CLI_SERVICE_ARGUMENTS_H

#include "base/status.h"
#include "cli/service/options.h"

#include <stdio.h>

typedef struct {
    const char *name;
    ph_role role;
    const char *usage;
    const char *details;
    const char *example;
} ph_service_command;

typedef struct {
    const ph_service_command *command; /* Null only with `version`. */
    ph_service_settings settings;
    bool help;
    bool version;
} ph_service_arguments;

/* Borrows the words. */
ph_status ph_parse_service_arguments(ph_service_arguments *arguments, char **argv, ph_error *error);

/* Whether the last --log-format is json. It accepts any words, so that an error in the others can
 * be logged in that format. */
bool ph_asks_for_json_log(char **argv);

void ph_print_service_help(FILE *out, const ph_service_command *command);

/* Prints a command's options, as base/completion.h describes. `name` may be null. */
void ph_print_service_completions(const char *name);

#endif
