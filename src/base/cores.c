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
    return period ? ph_divide_up(quota, period) : UINT64_MAX;
}

static uint64_t memory_of(const char *folder, bool is_v2)
{
    const uint64_t limit = read_number(folder, is_v2 ? "memory.max" : "memory.limit_in_bytes", 0);
    return limit ? limit : UINT64_MAX;
}

typedef uint64_t limit_reader(const char *folder, bool is_v2);

/* `controller` is empty for v2. Walking up also serves containers, which see the host's path but
 * only their own folder. */
static uint64_t tightest_in(const char *membership, const char *root, const char *controller,
                            limit_reader *read_limit)
{
    char group[PATH_MAX];
    uint64_t least = UINT64_MAX;
    if (!ph_cgroup_find(group, membership, controller))
        return least;
    for (;;) {
        char folder[PATH_MAX];
        if (snprintf(folder, sizeof folder, "%s/%s%s", root, controller, group) < PATH_MAX)
            least = ph_min(least, read_limit(folder, !*controller));
        char *slash = strrchr(group, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

static uint64_t tightest(const char *membership, const char *root, const char *controller,
                         limit_reader *read_limit)
{
    return ph_min(tightest_in(membership, root, "", read_limit),
                  tightest_in(membership, root, controller, read_limit));
}

unsigned ph_cgroup_cores(const char *membership, const char *root)
{
    return (unsigned)ph_min(tightest(membership, root, "cpu", quota_of), UINT_MAX);
}

uint64_t ph_cgroup_memory(const char *membership, const char *root)
{
    return tightest(membership, root, "memory", memory_of);
}

uint64_t ph_usable_memory(void)
{
    return ph_min((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                  ph_cgroup_memory(PH_OWN_CGROUPS, PH_CGROUP_MOUNT));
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
