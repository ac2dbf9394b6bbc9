/* A real memory limit for one run: a new child of the caller's own cgroup, removed afterwards. */
#ifndef AS_MEASURE_CGROUP_H
#define AS_MEASURE_CGROUP_H

#include "assay/record/record.h"

#include <limits.h>

typedef struct {
    as_limit_kind kind; /* AS_NO_LIMIT if there is no cgroup. */
    char folder[PATH_MAX];
} as_cgroup;

/* The kind of cgroup that this process can really make and enter, or else AS_WATCHDOG. */
as_limit_kind as_find_limit_kind(void);

/* For a kind that is no cgroup, these do nothing. On failure, errno says why. */
bool as_cgroup_create(as_cgroup *cgroup, as_limit_kind kind, double bytes);
bool as_cgroup_enter(const as_cgroup *cgroup);

/* Returns whether the kernel killed anything in it for lack of memory. */
bool as_cgroup_remove(as_cgroup *cgroup);

/* The limit on the caller's own cgroup, or zero if it has none. */
double as_own_memory_limit(void);

#endif
