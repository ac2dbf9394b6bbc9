#ifndef PH_CLI_VERSION_H
#define PH_CLI_VERSION_H

#include <stdio.h>

/* The version is alone on the first line. The others say which optional parts were built. */
void cli_print_version(FILE *out);

#endif
