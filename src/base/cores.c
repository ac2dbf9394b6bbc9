#include "base/cores.h"

#include "base/cgroup.h"
#include "base/integer.h"
#include "base/pool.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The positive number at position `field` of a one-line file, otherwise 0. */
static uint64_t read_number(const char *folder, const char *name, unsigned field)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[64];
    char *next = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (unsigned i = 0; next && i <= field; i++)
        number = strtoll(next, &next, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t quota_of(const char *folder, bool is_v2)
{
    const uint64_t quota = read_number(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const uint64_t period =
        quota ? read_number(folder, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2) : 0;
    return period ? ph_divide_up(quota, period) : UINT_MAX;
}

/* Walking up also serves containers, which see the host's path but only their own folder. */
static uint64_t tightest_quota(const char *membership, const char *root, bool is_v2)
{
    char group[PATH_MAX];
    if (!ph_cgroup_find(group, membership, is_v2 ? "" : "cpu"))
        return UINT_MAX;
    uint64_t cores = UINT_MAX;
    for (;;) {
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s%s%s", root, is_v2 ? "" : "/cpu", group) < PATH_MAX)
            cores = ph_min(cores, quota_of(folder, is_v2));
        char *slash = strrchr(group, '/');
        if (!slash)
            return cores;
        *slash = '\0';
    }
}

unsigned ph_cgroup_cores(const char *membership, const char *root)
{
    return (unsigned)ph_min(tightest_quota(membership, root, true),
                            tightest_quota(membership, root, false));
}

unsigned ph_usable_cores(void)
{
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    const unsigned quota = ph_cgroup_cores(PH_OWN_CGROUPS, PH_CGROUP_MOUNT);
    return cores < 1 ? 1 : (unsigned)ph_min(ph_min((uint64_t)cores, quota), PH_MOST_THREADS);
}
