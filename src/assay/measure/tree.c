#include "assay/measure/tree.h"

#include "assay/support/kernel_files.h"

#include <dirent.h>
#include <linux/kcmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PROCESSES = 1 << 16, MOST_KILL_ROUNDS = 2000, KILL_PAUSE_MICROSECONDS = 500 };

typedef struct {
    pid_t pid;
    pid_t parent;
} process;

/* Static, so that only the entries in use take up memory. */
static process processes[MOST_PROCESSES];

static as_kernel_text read_process_file(pid_t pid, const char *name)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d", (int)pid);
    return as_read_kernel_file(folder, name);
}

/* Zero for a process that has ended. The line is "PID (NAME) STATE PARENT ...". */
static pid_t parent_of(pid_t pid)
{
    const as_kernel_text stat = read_process_file(pid, "stat");
    const char *after_name = strrchr(stat.text, ')');
    if (!after_name || strlen(after_name) < 5 || after_name[2] == 'Z')
        return 0;
    return (pid_t)strtol(after_name + 4, NULL, 10);
}

bool as_descends_from(pid_t pid, pid_t ancestor)
{
    while (pid > 0 && pid != ancestor)
        pid = parent_of(pid);
    return pid > 0;
}

/* Lists the living processes with ids from `first` to `last`, a range that may wrap around. */
static size_t list_processes(pid_t first, pid_t last)
{
    DIR *folder = opendir("/proc");
    size_t count = 0;
    for (const struct dirent *entry;
         folder && count < MOST_PROCESSES && (entry = readdir(folder));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        const bool is_in_range =
            first <= last ? pid >= first && pid <= last : pid >= first || pid <= last;
        const pid_t parent = pid > 0 && is_in_range ? parent_of(pid) : 0;
        if (parent > 0)
            processes[count++] = (process){pid, parent};
    }
    if (folder)
        closedir(folder);
    return count;
}

/* Moves our descendants to the front, a generation at a time, and counts them. */
static size_t find_descendants(pid_t first, pid_t last)
{
    const size_t count = list_processes(first, last);
    size_t found = 0;
    for (size_t visited = 0; visited <= found; visited++) {
        const pid_t parent = visited == 0 ? getpid() : processes[visited - 1].pid;
        for (size_t i = found; i < count; i++) {
            const process candidate = processes[i];
            if (candidate.parent == parent) {
                processes[i] = processes[found];
                processes[found++] = candidate;
            }
        }
    }
    return found;
}

static double resident_bytes(pid_t pid)
{
    const as_kernel_text sizes = read_process_file(pid, "statm");
    return as_number_after(sizes.text, " ") * (double)sysconf(_SC_PAGESIZE);
}

/* Between vfork and exec, a child reports all its parent's memory as its own. */
static bool borrows_memory(process p)
{
    return syscall(SYS_kcmp, p.pid, p.parent, KCMP_VM, 0, 0) == 0;
}

double as_tree_memory(pid_t oldest)
{
    /* The last word is the newest process id. If that is still ours, there is nothing to find. */
    const as_kernel_text load = as_read_kernel_file("/proc", "loadavg");
    const char *last_word = strrchr(load.text, ' ');
    const pid_t newest = last_word ? (pid_t)strtol(last_word, NULL, 10) : 0;
    if (newest == oldest)
        return resident_bytes(oldest);
    const size_t count = newest > 0 ? find_descendants(oldest, newest) : find_descendants(1, 0);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (count > 1 && borrows_memory(processes[i]))
            continue;
        const pid_t pid = processes[i].pid;
        const double share =
            count > 1
                ? 1024 * as_number_after(read_process_file(pid, "smaps_rollup").text, "\nPss:")
                : 0;
        total += share > 0 ? share : resident_bytes(pid);
    }
    return total;
}

void as_add_usage(struct rusage *total, const struct rusage *more)
{
    timeradd(&total->ru_utime, &more->ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &more->ru_stime, &total->ru_stime);
    total->ru_nvcsw += more->ru_nvcsw;
    total->ru_nivcsw += more->ru_nivcsw;
    if (more->ru_maxrss > total->ru_maxrss)
        total->ru_maxrss = more->ru_maxrss;
}

/* Returns whether any child is left. */
static bool reap(struct rusage *usage)
{
    for (;;) {
        struct rusage more;
        const pid_t pid = wait4(-1, NULL, WNOHANG, &more);
        if (pid <= 0)
            return pid == 0;
        if (usage)
            as_add_usage(usage, &more);
    }
}

/* The rounds are bounded, because a process of another user cannot be killed. */
unsigned as_kill_descendants(struct rusage *usage)
{
    size_t most_alive = 0;
    for (int round = 0; round < MOST_KILL_ROUNDS && reap(usage); round++) {
        const size_t count = find_descendants(1, 0);
        for (size_t i = 0; i < count; i++)
            kill(processes[i].pid, SIGKILL);
        most_alive = count > most_alive ? count : most_alive;
        usleep(KILL_PAUSE_MICROSECONDS);
    }
    return (unsigned)most_alive;
}
