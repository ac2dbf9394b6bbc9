#include "base/cores.h"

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
static uint64_t tightest_quota(const char *root, char *group, bool is_v2)
{
    uint64_t cores = UINT_MAX;
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, is_v2 ? "" : "/cpu", group);
        cores = ph_min(cores, quota_of(folder, is_v2));
        char *slash = strrchr(group, '/');
        if (!slash)
            return cores;
        *slash = '\0';
    }
}

static bool lists_cpu(char *controllers)
{
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    }
    return false;
}

unsigned ph_cgroup_cores(const char *membership, const char *root)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return UINT_MAX;
    uint64_t cores = UINT_MAX;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { /* ID:CONTROLLERS:PATH */
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        const bool is_v2 = group && !*controllers;
        if (is_v2 || (group && lists_cpu(controllers)))
            cores = ph_min(cores, tightest_quota(root, group, is_v2));
    }
    fclose(file);
    return (unsigned)cores;
}

unsigned ph_usable_cores(void)
{
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    const unsigned quota = ph_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup");
    return cores < 1 ? 1 : (unsigned)ph_min(ph_min((uint64_t)cores, quota), PH_MOST_THREADS);
}
