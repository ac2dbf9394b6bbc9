#include "engine/generator.h"

#include "base/timeline.h"
#include "engine/intake.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { INPUT = 3, OUTPUT, DESCRIPTOR_COUNT };
enum { FIXED_ALLOWANCE = 16 << 20, ALLOWANCE_PER_WIRE = 400 };

#define SHORTEST_NAP 2e-4
#define LONGEST_NAP 0.02

typedef struct {
    char *path;
    int files[DESCRIPTOR_COUNT]; /* What each of the child's descriptors is to be. */
    pid_t parent;
    int start_error;
} child;

uint64_t ph_generator_bytes(const ph_statement *statement, uint64_t wires)
{
    char path[PATH_MAX + 8];
    struct stat data = {0};
    snprintf(path, sizeof path, "%s.dat", statement->generator ? statement->generator : "");
    stat(path, &data);
    return FIXED_ALLOWANCE + ALLOWANCE_PER_WIRE * wires + 2 * (uint64_t)data.st_size;
}

static bool arrange_descriptors(const child *c)
{
    int moved[DESCRIPTOR_COUNT];
    for (int i = 0; i < DESCRIPTOR_COUNT; i++)
        moved[i] = fcntl(c->files[i], F_DUPFD_CLOEXEC, DESCRIPTOR_COUNT);
    for (int i = 0; i < DESCRIPTOR_COUNT; i++) {
        if (dup2(moved[i], i) != i)
            return false;
    }
#ifdef SYS_close_range
    syscall(SYS_close_range, DESCRIPTOR_COUNT, ~0U, 0); /* Libraries leave some inheritable. */
#endif
    return true;
}

/* Runs after vfork, in the parent's memory, which is how it reports back. The files have no names,
 * so a kill leaves nothing behind, and these paths serve whatever a wrapper script starts too. The
 * environment could hold a token, and a core dump the witness. */
static __attribute__((noinline)) _Noreturn void become_generator(child *c)
{
    char paths[2][48];
    snprintf(paths[0], sizeof paths[0], "/proc/%d/fd/%d", (int)getpid(), INPUT);
    snprintf(paths[1], sizeof paths[1], "/proc/%d/fd/%d", (int)getpid(), OUTPUT);
    sigset_t none;
    sigemptyset(&none);
    if (setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == c->parent &&
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 && arrange_descriptors(c) &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execve(c->path, (char *[]){c->path, paths[0], paths[1], NULL},
               (char *[]){"PATH=/usr/local/bin:/usr/bin:/bin", NULL});
    c->start_error = errno;
    _exit(127);
}

/* fork would copy the page tables of every resident key, and posix_spawn cannot tie the child's
 * life to ours. */
static __attribute__((noinline)) pid_t start(child *c)
{
    const pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        become_generator(c); // NOLINT(clang-analyzer-unix.Vfork): it takes no lock.
    if (pid < 0)
        c->start_error = errno;
    return pid;
}

/* Leaves it unreaped, so that its id still names its process group. */
static ph_status await_exit(pid_t pid, double timeout, ph_job *job)
{
    const double started_at = ph_monotonic_seconds();
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
            return PH_OK;
        const double waited = ph_monotonic_seconds() - started_at;
        if (waited > timeout)
            return ph_fail(&job->error, PH_INVALID, "the witness generator timed out after %g s",
                           timeout);
        PH_TRY(ph_job_poll(job));
        const double nap = fmin(fmax(SHORTEST_NAP, waited / 50), LONGEST_NAP);
        nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
    }
}

static ph_status run(child *c, double timeout, ph_job *job)
{
    const pid_t pid = start(c);
    ph_status status = c->start_error ? ph_fail_system(&job->error, c->start_error, "start",
                                                       "the witness generator")
                                      : await_exit(pid, timeout, job);
    if (pid < 0)
        return status;
    int ending = 0;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    while (waitpid(pid, &ending, 0) < 0 && errno == EINTR) {
    }
    if (status == PH_OK && ending != 0)
        status = ph_fail(&job->error, PH_INVALID,
                         "the witness generator %s %d. That usually means a missing or unknown "
                         "signal, or a failed assertion.",
                         WIFSIGNALED(ending) ? "was stopped by signal" : "exited with status",
                         WIFSIGNALED(ending) ? WTERMSIG(ending) : WEXITSTATUS(ending));
    return status;
}

ph_status ph_run_generator(ph_input *witness, const ph_statement *statement, ph_job *job)
{
    if (!statement->generator || !statement->file.has_descriptor)
        return ph_fail(&job->error, PH_BAD_INPUT, "%s is JSON, and there is no witness generator",
                       statement->file.name);
    int output = -1;
    PH_TRY(ph_open_secret_file(&output, &job->error));
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    child c = {statement->generator,
               {nothing, nothing, nothing, statement->file.descriptor, output},
               getpid(),
               0};
    ph_status status = run(&c, statement->generator_timeout, job);
    if (status == PH_OK)
        status = ph_input_share(witness, "the generator's witness", output, &job->error);
    close(nothing);
    close(output);
    return status;
}
