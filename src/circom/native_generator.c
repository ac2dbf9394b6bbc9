#include "circom/native_generator.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/temporary.h"

#include <assert.h>
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INPUT = 3, OUTPUT, DESCRIPTOR_COUNT };
/* A wire takes about 400 bytes in the generator, and 32 in the file that it writes. */
enum { FIXED_ALLOWANCE = 16 << 20, ALLOWANCE_PER_WIRE = 432 };

/* A shell exits with these if it cannot run a program, and with 128 + N if signal N killed it. */
enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, KILLED_BY_SIGNAL = 128 };
enum { SHORTEST_POLL_MICROSECONDS = 200, LONGEST_POLL_MICROSECONDS = 20000 };

typedef struct {
    char *path;
    int files[DESCRIPTOR_COUNT]; /* What each of the child's descriptors is to be. */
    pid_t parent;
    int start_error;
} child;

typedef struct {
    char text[PATH_MAX + 8];
} data_path;

/* circom's generator reads the circuit's constants from a file beside it. */
static data_path data_path_of(const char *generator)
{
    data_path path;
    snprintf(path.text, sizeof path.text, "%s.dat", generator);
    return path;
}

bool ph_has_native_generator(const char *path)
{
    struct stat about;
    return path && stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

uint64_t ph_native_generator_bytes(const char *path, uint64_t wires)
{
    struct stat data = {0};
    stat(data_path_of(path).text, &data);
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

/* Runs after vfork, so it shares the parent's memory, and reports a failure there. The two files
 * have no names, so that a kill leaves nothing behind; their /proc paths also work for any program
 * that a wrapper script starts. The environment is cleared because it could hold a token, and core
 * dumps are turned off because one would hold the witness. */
static __attribute__((noinline)) _Noreturn void execute_generator(child *c)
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
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork,bugprone-unsafe-functions)
    const pid_t pid = vfork();
    if (pid == 0)
        execute_generator(c); // NOLINT(clang-analyzer-unix.Vfork): it takes no lock.
    if (pid < 0)
        c->start_error = errno;
    return pid;
}

/* Does not reap the child, so that its id still names its process group. */
static ph_status await_exit(pid_t pid, double timeout, ph_job *job)
{
    const double started_at = ph_monotonic_seconds();
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0)
            return PH_OK;
        const double waited = ph_monotonic_seconds() - started_at;
        if (waited > timeout)
            return ph_fail(&job->error, PH_GENERATOR_ERROR,
                           "the witness generator timed out after %g s. A longer "
                           "--generator-timeout may let it finish.",
                           timeout);
        PH_TRY(ph_job_poll(job));
        /* Polling at a fiftieth of the time so far delays the result by at most 2%. */
        const uint64_t pause = ph_max(SHORTEST_POLL_MICROSECONDS, (uint64_t)(waited * 1e6 / 50));
        usleep((useconds_t)ph_min(pause, LONGEST_POLL_MICROSECONDS));
    }
}

/* Whether the program has the string ".dat" in it, other than as the start of a word like ".data".
 * circom's generators do. A wrapper script whose generator lives elsewhere need not. */
static bool mentions_data_file(const char *path)
{
    static const char extension[] = ".dat";
    FILE *program = fopen(path, "re");
    size_t matched = 0;
    bool is_mentioned = false;
    for (int c; program && !is_mentioned && (c = getc_unlocked(program)) != EOF;) {
        is_mentioned = matched == strlen(extension) && !isalnum(c);
        matched = matched < strlen(extension) && c == extension[matched] ? matched + 1 : c == '.';
    }
    if (program)
        fclose(program);
    return is_mentioned;
}

/* circom's generator aborts on a bad input, and GMP raises SIGFPE on a division by zero. Any other
 * signal comes from outside or from a bug. Without its .dat it aborts too, whatever the input. */
static ph_status explain_ending(const char *path, int ending, ph_error *error)
{
    const int code = WIFEXITED(ending) ? WEXITSTATUS(ending) : 0;
    const bool was_child_killed = code > KILLED_BY_SIGNAL && code < KILLED_BY_SIGNAL + NSIG;
    const int signal_number = WIFSIGNALED(ending) ? WTERMSIG(ending)
                              : was_child_killed  ? code - KILLED_BY_SIGNAL
                                                  : 0;
    const data_path data = data_path_of(path);
    if (signal_number != 0 && signal_number != SIGABRT && signal_number != SIGFPE)
        return ph_fail(error, PH_GENERATOR_ERROR, "the witness generator was killed by signal %d%s",
                       signal_number,
                       signal_number == SIGKILL ? ". The machine may be out of memory." : "");
    if (code == CANNOT_EXECUTE || code == NOT_FOUND)
        return ph_fail(error, PH_GENERATOR_ERROR,
                       "the witness generator exited with status %d, so a program or a library "
                       "that it needs is missing",
                       code);
    if (access(data.text, R_OK) != 0 && mentions_data_file(path))
        return ph_fail(error, PH_GENERATOR_ERROR,
                       "the witness generator failed, and its %s is missing or unreadable. Copy "
                       "that from circom's build too.",
                       basename(data.text));
    return ph_fail(error, PH_INVALID,
                   "the witness generator %s %d. That usually means a missing or unknown signal, "
                   "or a failed assertion.",
                   WIFSIGNALED(ending) ? "was stopped by signal" : "exited with status",
                   WIFSIGNALED(ending) ? signal_number : code);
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
    return status == PH_OK && ending != 0 ? explain_ending(c->path, ending, &job->error) : status;
}

ph_status ph_run_native_generator(ph_input *witness, const char *path, const ph_input *signals,
                                  double timeout, ph_job *job)
{
    assert(signals->has_descriptor);
    *witness = (ph_input){0};
    int output = -1;
    /* On a full disk the generator's write would fail, which looks like a refusal of the input. */
    PH_TRY(ph_open_memory_file(&output, &job->error));
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    child c = {(char *)path, {nothing, nothing, nothing, signals->descriptor, output}, getpid(), 0};
    ph_status status = run(&c, timeout, job);
    if (status == PH_OK)
        status = ph_input_share(witness, "the generator's witness", output, &job->error);
    close(nothing);
    close(output);
    return status;
}
