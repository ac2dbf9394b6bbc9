#include "assay/measure/cgroup.h"

#include "assay/measure/tree.h"
#include "assay/support/folders.h"
#include "assay/support/kernel_files.h"
#include "base/cgroup.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBE_BYTES 0x1p30
#define DELEGATION_HINT                                                                            \
    "Give it one to itself, as `systemd-run --user --scope -p Delegate=yes` does"

/* Processes may fork or be dying while they are moved, so moving them takes rounds. */
enum { MOST_MOVE_ROUNDS = 200, MOVE_PAUSE_MICROSECONDS = 5000 };

static const struct {
    const char *controller;
    const char *mount;
    const char *limit;
    const char *swap; /* Zero here keeps the run from swapping instead of failing. */
    const char *kills;
    const char *peak;
} VERSIONS[] = {
    [AS_CGROUP_V1] = {"memory", PH_CGROUP_MOUNT "/memory", "memory.limit_in_bytes",
                      "memory.swappiness", "memory.oom_control", "memory.max_usage_in_bytes"},
    [AS_CGROUP_V2] = {"", PH_CGROUP_MOUNT, "memory.max", "memory.swap.max", "memory.events",
                      "memory.peak"},
};

static pid_t owner;
static char aside_name[32]; /* The child into which assay's processes step aside. */

void as_cgroup_set_owner(void)
{
    owner = getpid();
    snprintf(aside_name, sizeof aside_name, "assay-%d-aside", (int)owner);
}

static bool is_cgroup(as_limit_kind kind)
{
    return kind == AS_CGROUP_V1 || kind == AS_CGROUP_V2;
}

/* A path within the cgroup that assay started in, even if it has stepped aside since. */
static bool find_own_folder(char folder[PATH_MAX], as_limit_kind kind, const char *child)
{
    char own[PATH_MAX];
    const bool is_member = ph_cgroup_find(own, PH_OWN_CGROUPS, VERSIONS[kind].controller);
    errno = ENOENT;
    if (!is_member)
        return false;
    char *slash = strrchr(own, '/');
    if (strcmp(slash + 1, aside_name) == 0)
        *slash = '\0';
    return snprintf(folder, PATH_MAX, "%s%s/%s", VERSIONS[kind].mount, own, child) < PATH_MAX;
}

static bool own_folder_has(as_limit_kind kind, const char *name)
{
    char path[PATH_MAX];
    return find_own_folder(path, kind, name) && access(path, F_OK) == 0;
}

/* Moves `ancestor` and its descendants, or everyone if that is zero. Returns whether any moved. */
static bool move_members(const char *to, const char *from, pid_t ancestor)
{
    as_kernel_text members = as_read_kernel_file(from, "cgroup.procs");
    char *cut =
        strlen(members.text) + 2 >= sizeof members.text ? strrchr(members.text, '\n') : NULL;
    if (cut)
        *cut = '\0'; /* Half an id would name another process. */
    bool has_moved = false;
    for (char *rest = members.text; rest;) {
        const char *id = strsep(&rest, "\n");
        const pid_t pid = (pid_t)strtol(id, NULL, 10); /* Zero if in another namespace. */
        if (pid > 0 && (!ancestor || as_descends_from(pid, ancestor)))
            has_moved |= as_write_kernel_file(to, "cgroup.procs", id);
    }
    return has_moved;
}

static bool find_aside(char own[PATH_MAX], char aside[PATH_MAX])
{
    return owner && find_own_folder(own, AS_CGROUP_V2, "") &&
           find_own_folder(aside, AS_CGROUP_V2, aside_name);
}

/* On failure, errno is EBUSY if other processes are in the way. */
static bool step_aside(void)
{
    char own[PATH_MAX];
    char aside[PATH_MAX];
    if (!find_aside(own, aside) || mkdir(aside, 0755) != 0)
        return false;
    for (int round = 0; round < MOST_MOVE_ROUNDS; round++) {
        const bool has_moved = move_members(aside, own, owner);
        if (as_write_kernel_file(own, "cgroup.subtree_control", "+memory"))
            return true;
        if (!has_moved)
            break;
    }
    return false;
}

void as_cgroup_restore(void)
{
    char own[PATH_MAX];
    char aside[PATH_MAX];
    if (!find_aside(own, aside) || access(aside, F_OK) != 0)
        return;
    as_write_kernel_file(own, "cgroup.subtree_control", "-memory");
    for (int round = 0; round < MOST_MOVE_ROUNDS && rmdir(aside) != 0 && errno == EBUSY; round++) {
        if (!move_members(own, aside, 0))
            usleep(MOVE_PAUSE_MICROSECONDS);
    }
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

as_charge as_cgroup_charge(const as_cgroup *cgroup)
{
    if (!is_cgroup(cgroup->kind))
        return (as_charge){0};
    const as_kernel_text stat = as_read_kernel_file(cgroup->folder, "memory.stat");
    const char *s = stat.text;
    if (cgroup->kind == AS_CGROUP_V1) {
        const double shared = as_number_after(s, "\ntotal_shmem ");
        return (as_charge){as_number_after(s, "\ntotal_rss ") + shared, shared,
                           as_number_after(s, "\ntotal_cache ") - shared};
    }
    /* The figure "anon" is on the first line, so it has no newline before it. */
    const double shared = as_number_after(s, "\nshmem ");
    const double kernel =
        as_number_after(s, "\nkernel_stack ") + as_number_after(s, "\npagetables ") +
        as_number_after(s, "\nslab_unreclaimable ") + as_number_after(s, "\nsock ");
    return (as_charge){as_number_after(s, "anon ") + shared + kernel, shared,
                       as_number_after(s, "\nfile ") - shared +
                           as_number_after(s, "\nslab_reclaimable ")};
}

double as_cgroup_peak(const as_cgroup *cgroup)
{
    return is_cgroup(cgroup->kind)
               ? as_number_after(
                     as_read_kernel_file(cgroup->folder, VERSIONS[cgroup->kind].peak).text, "")
               : 0;
}

bool as_cgroup_remove(as_cgroup *cgroup)
{
    if (!is_cgroup(cgroup->kind))
        return false;
    const as_kernel_text events = as_read_kernel_file(cgroup->folder, VERSIONS[cgroup->kind].kills);
    if (rmdir(cgroup->folder) != 0)
        as_remove_folder(cgroup->folder); /* The command made cgroups of its own in it. */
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

static bool passes_probe(as_limit_kind kind)
{
    as_cgroup cgroup;
    const bool works = as_cgroup_create(&cgroup, kind, PROBE_BYTES) && child_can_enter(&cgroup);
    as_cgroup_remove(&cgroup);
    return works;
}

/* Where both versions are mounted, the usual place of v2 is an ordinary folder. */
static as_limit_kind mounted_kind(void)
{
    return access(PH_CGROUP_MOUNT "/cgroup.controllers", F_OK) == 0 ? AS_CGROUP_V2 : AS_CGROUP_V1;
}

/* Null if there is none. */
static const char *find_obstacle(as_limit_kind kind)
{
    static const char REFUSED[] = "the kernel refused to set one up";
    char own[PATH_MAX];
    if (!own_folder_has(kind, "cgroup.procs") || !find_own_folder(own, kind, ""))
        return "assay's own is not under " PH_CGROUP_MOUNT;
    if (access(own, W_OK) != 0) {
        if (errno == EROFS)
            return PH_CGROUP_MOUNT " is read-only";
        return kind == AS_CGROUP_V1 ? "under cgroup v1, that takes root"
                                    : "assay's own is not delegated to this user. " DELEGATION_HINT;
    }
    if (kind == AS_CGROUP_V2 &&
        !strstr(as_read_kernel_file(own, "cgroup.subtree_control").text, "memory")) {
        if (!own_folder_has(kind, VERSIONS[kind].limit))
            return "the memory controller is not enabled for assay's own";
        if (!step_aside())
            return errno == EBUSY ? "assay shares its own with other processes. " DELEGATION_HINT
                                  : REFUSED;
    }
    return passes_probe(kind) ? NULL : REFUSED;
}

as_limit_kind as_find_limit_kind(const char **obstacle)
{
    const as_limit_kind kind = mounted_kind();
    *obstacle = find_obstacle(kind);
    if (!*obstacle)
        return kind;
    as_cgroup_restore();
    return AS_WATCHDOG;
}

/* Walking up also serves containers, which see the host's path but only their own folder. */
double as_own_memory_limit(void)
{
    const as_limit_kind kind = mounted_kind();
    double tightest = INFINITY;
    char folder[PATH_MAX];
    if (!find_own_folder(folder, kind, ""))
        return tightest;
    for (char *slash; (slash = strrchr(folder + strlen(VERSIONS[kind].mount), '/'));) {
        *slash = '\0';
        const as_kernel_text text = as_read_kernel_file(folder, VERSIONS[kind].limit);
        const double limit = as_number_after(text.text, "");
        if (limit > 0)
            tightest = fmin(tightest, limit);
    }
    return tightest;
}
