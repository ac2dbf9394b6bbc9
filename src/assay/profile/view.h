/* An arm's profile, as a record stores it. docs/assay/profiles.md lists the keys. */
#ifndef AS_PROFILE_VIEW_H
#define AS_PROFILE_VIEW_H

#include "assay/profile/stacks.h"

enum { AS_MOST_STORED_FUNCTIONS = 500 };

/* How stacks were sampled. */
typedef struct {
    const char *unwinding; /* "dwarf" or "fp", as perf calls them. */
    double period_seconds;
    size_t runs;
} as_sampling;

/* Of bounded size, whatever the stacks. */
json_t *as_profile_view(const as_stacks *stacks, as_sampling sampling);

/* The view of an arm that has no profile. The reason gives the remedy too. */
json_t *as_missing_profile_view(const char *reason);

/* Null if the view, which may be null or damaged, has samples to show. */
const char *as_why_no_profile(const json_t *view);

/* The CPU time in one run that each sample stands for. */
double as_seconds_per_sample(const json_t *view);

#endif
