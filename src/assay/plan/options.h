/* The table of options, which the command line, YAML plans, records and --help all follow. */
#ifndef AS_PLAN_OPTIONS_H
#define AS_PLAN_OPTIONS_H

#include "assay/plan/plan.h"

typedef enum {
    AS_OPTION_FLAG,
    AS_OPTION_TEXT,
    AS_OPTION_CHOICE, /* Its `value` lists the choices, with | between them. */
    AS_OPTION_COUNT,
    AS_OPTION_SECONDS,
    AS_OPTION_BYTES,
    AS_OPTION_FREQUENCY,
    AS_OPTION_RATE,
    AS_OPTION_PERCENT,
    AS_OPTION_LATENCY_TARGET,
    AS_OPTION_PERCENT_OR_SECONDS,
    AS_OPTION_PERCENT_OR_BYTES,
    /* The rest may be given several times. */
    AS_OPTION_PER_ARM, /* Once for both arms, or once for each. */
    AS_OPTION_TEXTS,
    AS_OPTION_PATTERNS,
    AS_OPTION_EXTRACTS,
    AS_OPTION_QUALITIES,
    AS_OPTION_NAMED_TEXTS,
} as_option_kind;

/* Where an option makes sense. */
enum {
    AS_IN_PLAN = 1,
    AS_WHEN_RUNNING = 2,
    AS_WHEN_IMPORTING = 4,
    AS_AFTERWARDS = 8,      /* `assay report` may add it to a record, which notes that it did. */
    AS_WHEN_COMPARING = 16, /* `assay compare` alone. */
    AS_WHEN_SCALING = 32,
    AS_WHEN_LOADING = 64,
    AS_WHEN_PROFILING = 128,
    AS_WHEN_TRACING = 256,
};

typedef struct {
    const char *name;
    char letter;
    as_option_kind kind;
    size_t offset; /* In as_plan. */
    unsigned places;
    const char *value;
    const char *help;
} as_option;

/* Ends with a null name. */
extern const as_option AS_OPTIONS[];

const as_option *as_option_find(const char *name);

/* The option in one of these places whose name is spelled most like `name`. */
const as_option *as_option_nearest(const char *name, unsigned places);

static inline bool as_option_repeats(const as_option *option)
{
    return option->kind >= AS_OPTION_PER_ARM;
}

/* Sets an option, or adds to it if it repeats. A flag takes any text. */
void as_option_add(json_t *options, const as_option *option, const char *text);

/* Checks a value and stores it in the plan. The message lacks a subject: "takes ...". */
ph_status as_option_read(as_plan *plan, const as_option *option, const json_t *value,
                         ph_error *error);

/* Fails with "SUBJECT takes no --NAME" if any of these options is set. */
ph_status as_refuse_options(const json_t *options, const char *const *names, size_t count,
                            const char *subject, ph_error *error);

/* The edits (insertions, deletions, changes) from one name to another, up to 64 letters. */
size_t as_edit_distance(const char *from, const char *to);

bool as_is_among(const char *name, const char *const *names, size_t count);

/* Whichever of `nearest` and the others is spelled most like `name`. */
const char *as_nearer_name(const char *name, const char *nearest, const char *const *others,
                           size_t count);

#endif
