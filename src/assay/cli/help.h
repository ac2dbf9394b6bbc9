#ifndef AS_CLI_HELP_H
#define AS_CLI_HELP_H

#include "assay/cli/command.h"

#include <stdio.h>

/* `commands` ends with null. */
void as_print_overview(FILE *out, const as_command *const *commands);
void as_print_command_help(FILE *out, const as_command *command);

/* Prints what may follow a command's name, or null, as base/completion.h describes. */
void as_print_completions(const as_command *const *commands, const char *name);

#endif
