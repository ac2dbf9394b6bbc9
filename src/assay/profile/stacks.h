/* Counts the stacks that `perf script` prints. */
#ifndef AS_PROFILE_STACKS_H
#define AS_PROFILE_STACKS_H

#include "assay/profile/call_tree.h"

#include <stdio.h>

/* What to ask `perf script` for. */
#define AS_SCRIPT_FIELDS "comm,event,ip,sym,dso"
/* The samples of a process with this name are assay's own, and are left out. */
#define AS_REPEATER_NAME "assay-repeat"
#define AS_NO_SYMBOL "[no symbol]"

typedef struct {
    char *name;
    char *object;
    size_t self_samples;
    size_t total_samples; /* A recursive function counts once in a stack. */
    size_t last_sample;   /* The number of the last one that it was in. */
} as_function_count;

typedef struct {
    size_t samples;
    size_t lost_samples;
    size_t shallow_samples; /* With no caller in user space. */
    size_t unnamed_samples; /* Taken in a function that has no symbol. */
    bool is_user_only;
    as_call *tree; /* Its counts are under AS_BASELINE. */
    as_function_count *functions;
    size_t function_count;
    json_t *places; /* Of the functions in their list, by object and name. */
} as_stacks;

as_stacks as_stacks_create(void);
void as_stacks_free(as_stacks *stacks);

/* Adds one recording. Lines that make no sense are skipped. */
void as_stacks_read(as_stacks *stacks, FILE *script);

#endif
