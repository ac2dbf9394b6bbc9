/* Finds the command that the first words of a command line name. */
#ifndef PH_CLI_NAMES_H
#define PH_CLI_NAMES_H

#include "cli/command.h"

/* Gives the command whose name or alias is the longest start of the words, or null. `used` is that
 * name's number of words. As in snarkjs, its commands' names may be in any case. */
const cli_command *cli_find_command(size_t *used, const char *const *words, size_t count);

/* Whether the word starts the names of several commands, as "filecoin" and "groth16" do. */
bool cli_is_family(const char *word);

/* Fails if the words start with a snarkjs command that we lack. */
ph_status cli_refuse_if_lacking(const char *const *words, size_t count, ph_error *error);

#endif
