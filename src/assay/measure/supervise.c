#include "assay/measure/supervise.h"

#include "assay/measure/cgroup.h"
#include "assay/measure/tree.h"
#include "assay/support/alloc.h"
#include "base/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In seconds. Memory is sampled more slowly as a run goes on, and never for over 5% of the time. */
#define SHORTEST_INTERVAL 0.002
#define LONGEST_INTERVAL 0.02
#define CANCEL_GRACE 5.0
#define LEFTOVER_GRACE 0.2
#define GRACE_INTERVAL 0.01

typedef struct {
    const as_launch *launch;
    as_observation *seen;
    as_cgroup cgroup;
    int streams[3];
    char **environment;
    pid_t pid;
    double cancel_at;
    double last_sample;
    double next_sample;
    double point_seconds;   /* The span of one point of the timeline. */
    as_charge most_charged; /* The highest sample of each figure. */
    struct rusage usage;
} run;

static double elapsed(const run *r)
{
    return ph_monotonic_seconds() - r->seen->started_at;
}

/* Runs after vfork, in the launcher's memory, which is how it reports back. */
static __attribute__((noinline)) _Noreturn void become_command(run *r)
{
    sigset_t none;
    sigemptyset(&none);
    bool is_ready =
        setpgid(0, 0) == 0 && chdir(r->launch->folder) == 0 && as_cgroup_enter(&r->cgroup);
    for (int i = 0; i < 3; i++)
        is_ready = is_ready && dup2(r->streams[i], i) == i;
    if (is_ready && sigprocmask(SIG_SETMASK, &none, NULL) == 0) {
        /* Only now, because entering a cgroup can take many milliseconds. */
        r->seen->started_at = ph_monotonic_seconds();
        if (*r->launch->program)
            execve(r->launch->program, r->launch->argv, r->environment);
        execvpe(r->launch->argv[0], r->launch->argv, r->environment);
    }
    r->seen->start_error = errno;
    _exit(127);
}

/* vfork, because copying even a small process costs as much as a short command. */
static __attribute__((noinline)) void fork_command(run *r)
{
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,bugprone-unsafe-functions)
    const pid_t pid = vfork();
    if (pid == 0)
        become_command(r); // NOLINT(clang-analyzer-unix.Vfork): it makes only system calls.
    if (pid < 0)
        r->seen->start_error = errno;
    r->pid = pid;
}

static bool is_overridden(const char *entry, const as_launch *launch)
{
    for (size_t i = 0; i < AS_MOST_VARIABLES; i++) {
        const char *variable = launch->variables[i];
        if (*variable && strncmp(entry, variable, strcspn(variable, "=") + 1) == 0)
            return true;
    }
    return false;
}

static char **make_environment(const as_launch *launch)
{
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **entries = as_allocate(inherited + AS_MOST_VARIABLES + 1, sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; i < inherited; i++) {
        if (!is_overridden(environ[i], launch))
            entries[count++] = environ[i];
    }
    for (size_t i = 0; i < AS_MOST_VARIABLES; i++) {
        if (*launch->variables[i])
            entries[count++] = (char *)launch->variables[i];
    }
    return entries;
}

/* A fresh file if a hook's server may still write to the old one, or if that has content:
 * truncating makes some file systems flush it. Otherwise reusing it is quicker. */
static int open_output(const char *path, const as_launch_terms *terms)
{
    struct stat about;
    if (terms->keeps_leftovers || (stat(path, &about) == 0 && about.st_size > 0))
        unlink(path);
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static void start_command(run *r)
{
    const as_launch *launch = r->launch;
    r->streams[0] = open(launch->input, O_RDONLY | O_CLOEXEC);
    r->streams[1] = r->streams[0] < 0 ? -1 : open_output(launch->output, &launch->terms);
    r->streams[2] = r->streams[1] < 0 ? -1 : open_output(launch->errors, &launch->terms);
    if (r->streams[2] < 0) {
        r->seen->start_error = errno;
    } else {
        r->environment = make_environment(launch);
        fork_command(r);
        free(r->environment);
    }
    for (int i = 0; i < 3 && r->streams[i] >= 0; i++)
        close(r->streams[i]);
}

/* Each point keeps the highest sample of its span. When they run out, the spans double. */
static void add_point(run *r, as_memory_point point)
{
    as_observation *seen = r->seen;
    while (point.seconds >= r->point_seconds * AS_TIMELINE_POINTS) {
        for (size_t i = 0; i < AS_TIMELINE_POINTS; i++) {
            const as_memory_point old = seen->timeline[i];
            seen->timeline[i] = (as_memory_point){0};
            if (old.bytes > seen->timeline[i / 2].bytes)
                seen->timeline[i / 2] = old;
        }
        r->point_seconds *= 2;
    }
    as_memory_point *slot = &seen->timeline[(size_t)(point.seconds / r->point_seconds)];
    if (point.bytes > slot->bytes)
        *slot = point;
}

/* What sampling costs is counted in this, so that being preempted does not widen the next gap. */
static double own_cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void sample_charge(run *r)
{
    const as_charge now = as_cgroup_charge(&r->cgroup);
    const as_charge most = r->most_charged;
    r->most_charged = (as_charge){fmax(most.unreclaimable, now.unreclaimable),
                                  fmax(most.shared, now.shared), fmax(most.cache, now.cache)};
}

/* A spike between two samples shows in both of the kernel's peaks. Each of those counts something
 * that can be reclaimed, the cgroup's its page cache and the process's its mapped files, so the
 * lower one is the nearer. */
static double find_peak_charge(run *r)
{
    sample_charge(r);
    const double spike = fmin(as_cgroup_peak(&r->cgroup) - r->most_charged.cache,
                              1024.0 * (double)r->usage.ru_maxrss + r->most_charged.shared);
    return fmax(r->most_charged.unreclaimable, spike);
}

static void sample_memory(run *r)
{
    as_observation *seen = r->seen;
    const bool is_watchdog = r->launch->terms.limit == AS_WATCHDOG;
    const double now = elapsed(r);
    const double cpu_before = own_cpu_seconds();
    const double bytes = as_tree_memory(r->pid);
    sample_charge(r);
    const double cost = own_cpu_seconds() - cpu_before;
    if (bytes > seen->peak_bytes) {
        seen->peak_bytes = bytes;
        seen->peak_seconds = now;
    }
    add_point(r, (as_memory_point){(float)now, (float)bytes});
    seen->longest_gap = fmax(seen->longest_gap, now - r->last_sample);
    seen->out_of_memory = is_watchdog && bytes > r->launch->terms.memory_limit;
    const double usual = is_watchdog ? 0 : fmin(now / 100, LONGEST_INTERVAL);
    r->last_sample = now;
    r->next_sample = now + fmax(fmax(SHORTEST_INTERVAL, usual), 20 * cost);
}

static double or_never(double seconds)
{
    return seconds > 0 ? seconds : INFINITY;
}

/* Returns the time of the next thing to do, or zero if the run must be killed. */
static double keep_watch(run *r)
{
    const as_launch_terms *terms = &r->launch->terms;
    as_observation *seen = r->seen;
    if (elapsed(r) >= r->next_sample)
        sample_memory(r);
    if (!seen->was_cancelled && elapsed(r) >= r->cancel_at)
        seen->was_cancelled = kill(-r->pid, SIGTERM) == 0;
    const double deadline =
        seen->was_cancelled ? r->cancel_at + CANCEL_GRACE : or_never(terms->timeout);
    seen->timed_out = elapsed(r) >= deadline;
    if (seen->timed_out || seen->out_of_memory)
        return 0;
    return fmin(fmin(r->next_sample, deadline), seen->was_cancelled ? INFINITY : r->cancel_at);
}

static bool reap_children(run *r)
{
    struct rusage usage;
    int status = 0;
    for (pid_t pid; (pid = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        as_add_usage(&r->usage, &usage);
        if (pid == r->pid) {
            r->seen->wait_status = status;
            return true;
        }
    }
    return false;
}

/* Returns whether the command ended. Otherwise it is to be killed. */
static bool wait_for_end(run *r, int child_events, int lifeline)
{
    struct pollfd watched[] = {{child_events, POLLIN, 0}, {lifeline, POLLIN, 0}};
    for (double next; (next = keep_watch(r)) > 0;) {
        const double wait = fmin(fmax(0, next - elapsed(r)), 0.5);
        ppoll(watched, 2, &(struct timespec){.tv_nsec = (long)(wait * 1e9)}, NULL);
        r->seen->wall = elapsed(r);
        struct signalfd_siginfo event;
        if (watched[1].revents == POLLIN && r->launch->terms.is_server) {
            r->cancel_at = elapsed(r);
            watched[1].events = 0; /* A hang-up is still reported. */
        } else if (watched[1].revents) {
            return false;
        }
        if (watched[0].revents && read(child_events, &event, sizeof event) > 0 && reap_children(r))
            return true;
    }
    r->seen->wall = elapsed(r);
    return false;
}

static void pause_for(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

/* A shell dies at once when cancelled, while the program that it started may still be tidying. */
static void allow_tidying(run *r)
{
    while (kill(-r->pid, 0) == 0 && elapsed(r) < r->cancel_at + CANCEL_GRACE) {
        pause_for(GRACE_INTERVAL);
        reap_children(r);
    }
    if (!r->launch->terms.is_server)
        pause_for(LEFTOVER_GRACE);
}

/* Spares whatever earlier hooks left running, such as a server. */
static void kill_process_group(run *r)
{
    kill(-r->pid, SIGKILL);
    if (kill(r->pid, SIGKILL) == 0)
        waitpid(r->pid, &r->seen->wait_status, 0);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static void finish(run *r, bool has_ended)
{
    const as_launch_terms *terms = &r->launch->terms;
    as_observation *seen = r->seen;
    if (seen->was_cancelled && has_ended)
        allow_tidying(r);
    if (!terms->keeps_leftovers)
        seen->leftover_processes = as_kill_descendants(&r->usage);
    else if (!has_ended)
        kill_process_group(r);
    seen->user = seconds_of(r->usage.ru_utime);
    seen->system = seconds_of(r->usage.ru_stime);
    /* The kernel's figure misses no spike, but is for the largest process and not for the tree. */
    seen->peak_bytes = fmax(seen->peak_bytes, 1024.0 * (double)r->usage.ru_maxrss);
    seen->peak_charge = find_peak_charge(r);
    seen->longest_gap = fmax(seen->longest_gap, seen->wall - r->last_sample);
    if (terms->limit == AS_WATCHDOG && seen->peak_bytes > terms->memory_limit)
        seen->out_of_memory = true;
}

/* Opened once. A signal that is left from an earlier run only costs a look for children. */
static int open_child_events(void)
{
    static int events = -1;
    if (events < 0) {
        sigset_t child_signal;
        sigemptyset(&child_signal);
        sigaddset(&child_signal, SIGCHLD);
        events = signalfd(-1, &child_signal, SFD_CLOEXEC);
    }
    return events;
}

void as_supervise(as_observation *seen, const as_launch *launch, int lifeline)
{
    *seen = (as_observation){.peak_seconds = NAN};
    run r = {.launch = launch,
             .seen = seen,
             .cancel_at = or_never(launch->terms.cancel_after),
             .next_sample = launch->terms.keeps_leftovers ? INFINITY : SHORTEST_INTERVAL,
             .point_seconds = SHORTEST_INTERVAL};
    const int child_events = open_child_events();
    as_counters counters;
    as_counters_open(&counters, launch->terms.events, launch->terms.event_count);
    if (child_events < 0 ||
        !as_cgroup_create(&r.cgroup, launch->terms.limit, launch->terms.memory_limit))
        seen->start_error = errno;
    else
        start_command(&r);
    finish(&r, r.pid <= 0 || wait_for_end(&r, child_events, lifeline));
    as_counters_close(&counters, seen->readings, &r.usage);
    seen->out_of_memory |= as_cgroup_remove(&r.cgroup);
}
