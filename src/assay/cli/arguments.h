/* What assay's command line means. base/arguments.h gives its syntax. */
#ifndef AS_CLI_ARGUMENTS_H
#define AS_CLI_ARGUMENTS_H

#include "assay/plan/options.h"

typedef enum {
    AS_EXPORT_JSON,
    AS_EXPORT_CSV,
    AS_EXPORT_MARKDOWN,
    AS_EXPORT_HTML,
    AS_EXPORT_COUNT
} as_export;

extern const char *const AS_EXPORT_FLAGS[AS_EXPORT_COUNT];

typedef struct {
    const char **operands;
    size_t operand_count;
    bool has_separator;
    size_t before_separator; /* The operands before "--". */
    json_t *options;
    json_t *parameters;
    json_t *sweep;
    const char *exports[AS_EXPORT_COUNT];
    bool resume;
    bool verbose;
    bool help;
} as_arguments;

/* Parses a command's name and the words after it, if it takes the options of `places`. */
ph_status as_parse_arguments(as_arguments *arguments, char **words, unsigned places,
                             ph_error *error);
void as_arguments_free(as_arguments *arguments);

#endif
