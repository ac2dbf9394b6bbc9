#ifndef PH_CLI_COMPLETE_H
#define PH_CLI_COMPLETE_H

/* Prints what may follow the words, as base/completion.h describes. */
void cli_print_completions(char **argv);

#endif
