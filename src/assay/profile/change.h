/* How CPU time moved between two arms' profiles, and whether noise could explain it. */
#ifndef AS_PROFILE_CHANGE_H
#define AS_PROFILE_CHANGE_H

#include "assay/record/record.h"

typedef struct {
    double seconds_per_sample[AS_ARM_COUNT];
    double speed_variation; /* The relative standard deviation of a difference of two runs. */
    double critical;        /* How many standard errors a change must exceed. */
} as_profile_noise;

typedef struct {
    const char *name;
    double seconds[AS_ARM_COUNT]; /* In one run. */
    double error;                 /* Half the width of the interval for their difference. */
} as_time_change;

/* For a case whose arms both have a profile, where `count` changes will be looked at. */
as_profile_noise as_find_profile_noise(const as_case *c, size_t count);

as_time_change as_weigh_change(const as_profile_noise *noise, const char *name,
                               const double samples[AS_ARM_COUNT]);

static inline double as_seconds_added(const as_time_change *change)
{
    return change->seconds[AS_CANDIDATE] - change->seconds[AS_BASELINE];
}

bool as_is_beyond_noise(const as_time_change *change);

/* The change in each function's own time, largest first, to free(). Functions are matched by name
 * alone, as two builds seldom share a file name. The names are borrowed from the case. */
as_time_change *as_compare_functions(const as_case *c, size_t *count);

#endif
