#include "assay/measure/cgroup.h"

#include "assay/support/kernel_files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBE_BYTES 0x1p30

static const struct {
    const char *membership; /* What precedes the path in /proc/self/cgroup. */
    const char *mount;
    const char *limit;
    const char *swap; /* Zero here keeps the run from swapping instead of failing. */
    const char *kills;
} VERSIONS[] = {
    [AS_CGROUP_V1] = {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                      "memory.swappiness", "memory.oom_control"},
    [AS_CGROUP_V2] = {"0::", "/sys/fs/cgroup", "memory.max", "memory.swap.max", "memory.events"},
};

static bool is_cgroup(as_limit_kind kind)
{
    return kind == AS_CGROUP_V1 || kind == AS_CGROUP_V2;
}

static bool find_own_folder(char folder[PATH_MAX], as_limit_kind kind, const char *child)
{
    const as_kernel_text memberships = as_read_kernel_file("/proc/self", "cgroup");
    const as_kernel_text own = as_line_after(memberships.text, VERSIONS[kind].membership);
    const int length = snprintf(folder, PATH_MAX, "%s%s/%s", VERSIONS[kind].mount, own.text, child);
    errno = ENOENT;
    return own.text[0] == '/' && length < PATH_MAX;
}

/* Where both versions are mounted, the usual place of v2 is an ordinary folder. */
static bool is_mounted(as_limit_kind kind)
{
    char members[PATH_MAX];
    return find_own_folder(members, kind, "cgroup.procs") && access(members, F_OK) == 0;
}

bool as_cgroup_create(as_cgroup *cgroup, as_limit_kind kind, double bytes)
{
    cgroup->kind = AS_NO_LIMIT;
    if (!is_cgroup(kind))
        return true;
    char text[64];
    snprintf(text, sizeof text, "assay-%d", (int)getpid());
    if (!find_own_folder(cgroup->folder, kind, text) || mkdir(cgroup->folder, 0755) != 0)
        return false;
    cgroup->kind = kind;
    as_write_kernel_file(cgroup->folder, VERSIONS[kind].swap, "0");
    snprintf(text, sizeof text, "%.0f", bytes);
    return as_write_kernel_file(cgroup->folder, VERSIONS[kind].limit, text);
}

bool as_cgroup_enter(const as_cgroup *cgroup)
{
    return !is_cgroup(cgroup->kind) || as_write_kernel_file(cgroup->folder, "cgroup.procs", "0");
}

bool as_cgroup_remove(as_cgroup *cgroup)
{
    if (!is_cgroup(cgroup->kind))
        return false;
    const as_kernel_text events = as_read_kernel_file(cgroup->folder, VERSIONS[cgroup->kind].kills);
    rmdir(cgroup->folder);
    cgroup->kind = AS_NO_LIMIT;
    return as_number_after(events.text, "\noom_kill ") > 0;
}

static bool child_can_enter(const as_cgroup *cgroup)
{
    int status = 1;
    const pid_t pid = fork();
    if (pid == 0)
        _exit(!as_cgroup_enter(cgroup));
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

as_limit_kind as_find_limit_kind(void)
{
    for (as_limit_kind kind = AS_CGROUP_V2; kind >= AS_CGROUP_V1; kind--) {
        if (!is_mounted(kind))
            continue;
        as_cgroup cgroup;
        const bool works = as_cgroup_create(&cgroup, kind, PROBE_BYTES) && child_can_enter(&cgroup);
        as_cgroup_remove(&cgroup);
        if (works)
            return kind;
    }
    return AS_WATCHDOG;
}

double as_own_memory_limit(void)
{
    for (as_limit_kind kind = AS_CGROUP_V1; kind <= AS_CGROUP_V2; kind++) {
        char folder[PATH_MAX];
        const double limit =
            find_own_folder(folder, kind, "")
                ? as_number_after(as_read_kernel_file(folder, VERSIONS[kind].limit).text, "")
                : 0;
        if (limit > 0)
            return limit;
    }
    return 0;
}
