#ifndef PH_CLI_HELP_H
#define PH_CLI_HELP_H

#include "cli/command.h"

#include <stdio.h>

/* The help for one command, or with null, for the program. */
void cli_print_help(FILE *out, const cli_command *command);

#endif
