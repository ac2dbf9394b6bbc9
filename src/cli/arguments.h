/* What proofhouse's command line means. base/arguments.h gives its syntax. */
#ifndef PH_CLI_ARGUMENTS_H
#define PH_CLI_ARGUMENTS_H

#include "cli/command.h"

typedef struct {
    const cli_command *command; /* Null if none was named. */
    const char *family; /* If only the first word of a name was given, such as "filecoin". */
    bool is_service;    /* The whole line is for proofhouse-service to read. */
    const char *options[CLI_OPTION_COUNT];
    const char *files[CLI_MOST_FILES];
    size_t file_count;
    size_t given_count; /* The files after these are defaults. */
    unsigned threads;
    const char *backend;
    uint64_t memory_limit; /* Zero if it was not given, like the next. */
    uint64_t device_memory;
    const char *trace;
    bool timings;
    bool verbose;
    bool help;
    bool version;
} cli_arguments;

ph_status cli_parse_arguments(cli_arguments *arguments, char **argv, ph_error *error);

#endif
