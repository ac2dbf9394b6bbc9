/* One table of options, which parsing, the defaults and --help all follow. */
#ifndef PH_CLI_SERVICE_OPTIONS_H
#define PH_CLI_SERVICE_OPTIONS_H

#include "cli/service/settings.h"

#include <stddef.h>

typedef enum { PH_SERVE = 1, PH_WORKER = 2, PH_SUBMIT = 4 } ph_role;

typedef enum {
    PH_FLAG_OPTION, /* It takes no value, and sets a bool. */
    PH_TEXT_OPTION,
    PH_COUNT_OPTION,
    PH_BYTES_OPTION,
    PH_SECONDS_OPTION,
} ph_option_type;

typedef struct {
    const char *name;
    const char *value; /* What help calls it. */
    unsigned roles;    /* The commands that take it. */
    ph_option_type type;
    size_t offset; /* In ph_service_settings. */
    double least;  /* The bounds of a count or a time. */
    double most;
    const char *fallback; /* As it would be typed, or null. */
    const char *help;
} ph_option;

/* Ends with a null name. */
extern const ph_option ph_service_options[];

#endif
