/* A real memory limit for one run: a new child of assay's own cgroup, removed afterwards.
 *
 * Under v2, a cgroup other than the root can limit its children only while it holds no process. So
 * assay's processes step aside into another child, which works if nobody else's are there. */
#ifndef AS_MEASURE_CGROUP_H
#define AS_MEASURE_CGROUP_H

#include "assay/record/record.h"

#include <limits.h>

typedef struct {
    as_limit_kind kind; /* AS_NO_LIMIT if there is no cgroup. */
    char folder[PATH_MAX];
} as_cgroup;

/* Marks the caller as assay's first process. Call it before forking any that uses the rest. */
void as_cgroup_set_owner(void);

/* The kind of cgroup that this process can really make and enter, with a null `obstacle`. Or else
 * AS_WATCHDOG, and why. It steps aside if need be, until any of assay's processes restores it. */
as_limit_kind as_find_limit_kind(const char **obstacle);
void as_cgroup_restore(void);

/* For a kind that is no cgroup, these do nothing. On failure, errno says why. */
bool as_cgroup_create(as_cgroup *cgroup, as_limit_kind kind, double bytes);
bool as_cgroup_enter(const as_cgroup *cgroup);

/* In bytes. All are zero without a cgroup. */
typedef struct {
    double
        unreclaimable; /* With no swap: anonymous memory, tmpfs files and some of the kernel's. */
    double shared;     /* The part of that in tmpfs files, which need be in no resident set. */
    double cache;      /* The page cache, which the kernel gives back under pressure. */
} as_charge;

as_charge as_cgroup_charge(const as_cgroup *cgroup);

/* The most that it was ever charged, page cache included. Zero if the kernel does not say. */
double as_cgroup_peak(const as_cgroup *cgroup);

/* Returns whether the kernel killed anything in it for lack of memory. */
bool as_cgroup_remove(as_cgroup *cgroup);

/* The tightest limit on assay's own cgroup and those above it, or infinity. */
double as_own_memory_limit(void);

#endif
