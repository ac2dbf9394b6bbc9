/* Finds the two commits that --git names. */
#ifndef AS_GIT_RANGE_H
#define AS_GIT_RANGE_H

#include "assay/git/repository.h"

typedef struct {
    as_git_output top;       /* The root of the user's working tree. */
    as_git_output subfolder; /* From there to the current folder: empty, or ends with a slash. */
    as_git_output commits[AS_ARM_COUNT];
    bool has_working_tree; /* The candidate is its commit, HEAD, with the user's changes. */
} as_range;

/* Reads OLD..NEW or OLD. The baseline is the merge base. */
ph_status as_range_resolve(as_range *range, const as_bench *bench, const char *text,
                           ph_error *error);
void as_range_free(as_range *range);

#endif
