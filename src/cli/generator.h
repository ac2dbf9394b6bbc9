/* What the commands that run a circuit's .wasm share. */
#ifndef PH_CLI_GENERATOR_H
#define PH_CLI_GENERATOR_H

#include "cli/command.h"

#include <limits.h>

/* For a command's `takes`. */
#define CLI_GENERATOR_OPTIONS                                                                      \
    [CLI_SYMBOLS] = true, [CLI_NO_CACHE] = true, [CLI_LOG] = true, [CLI_TIMEOUT] = true,           \
    [CLI_MEMORY_LIMIT] = true

/* Gives the path that --sym names, or else that of a .sym which is where circom puts it for this
 * .wasm or .r1cs, or else null. */
const char *cli_find_symbols(char room[PATH_MAX], const cli_run *run, const char *beside);

proofhouse_status cli_open_generator(cli_run *run, proofhouse_generator **generator,
                                     const char *path);

#endif
