#ifndef PH_CLI_HELP_H
#define PH_CLI_HELP_H

#include "cli/arguments.h"

#include <stdio.h>

/* For the command that was named, or else for all of them, or all of Filecoin's. */
void cli_print_help(FILE *out, const cli_arguments *arguments);

#endif
