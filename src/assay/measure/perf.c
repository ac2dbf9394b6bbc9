#include "assay/measure/perf.h"

#include "assay/measure/command.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "base/integer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Starting perf takes far longer than a short command, so one recording holds many runs. Opening
 * /dev/stdin rewinds the input, and `exec` keeps the shell from using a built-in. */
static const char REPEATER[] =
    "printf " AS_REPEATER_NAME " >/proc/$$/comm; left=$1; shift; "
    "while [ $((left -= 1)) -ge 0 ]; do (exec \"$@\") </dev/stdin || exit; done";

enum { PATIENCE_SECONDS = 600, USUAL_BUFFER_KIB = 512, LARGEST_BUFFER_KIB = 4096 };

ph_status as_perf_open(as_perf *perf, const as_bench *bench, ph_error *error)
{
    *perf = (as_perf){0};
    char *found = as_locate_file("perf", ".", true);
    if (!found)
        return ph_fail(error, PH_INVALID,
                       "perf is not on PATH. Install it: the package is linux-perf on "
                       "Debian, linux-tools-generic on Ubuntu, and perf elsewhere");
    /* An arm may run in another folder, so the path must not be relative. */
    char *here = getcwd(NULL, 0);
    *perf = (as_perf){
        .bench = bench,
        .program = as_path_in(here ? here : ".", found),
        .cache = as_path_in(bench->scratch, "perf-cache"),
        .recording = as_path_in(bench->scratch, "perf.data"),
        .output = as_path_in(bench->scratch, "perf-output"),
        .errors = as_path_in(bench->scratch, "perf-errors"),
    };
    free(found);
    free(here);
    return PH_OK;
}

void as_perf_close(as_perf *perf)
{
    unlink(perf->recording);
    unlink(perf->output);
    free(perf->program);
    free(perf->cache);
    free(perf->recording);
    free(perf->output);
    free(perf->errors);
    *perf = (as_perf){0};
}

/* A sample carries kilobytes of stack, and a full buffer loses samples. Each processor has its own
 * buffer, and together they count as locked memory. */
static size_t buffer_kib(void)
{
    struct rlimit lockable = {0};
    getrlimit(RLIMIT_MEMLOCK, &lockable);
    const rlim_t each = lockable.rlim_cur / 1024 / (rlim_t)sysconf(_SC_NPROCESSORS_CONF);
    size_t kib = LARGEST_BUFFER_KIB;
    while (kib > USUAL_BUFFER_KIB && 2 * kib > each)
        kib /= 2;
    return kib;
}

/* Copies lists of words, each ended by null, into one. */
static char **join_words(const char *const *const *lists, size_t list_count)
{
    size_t count = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < list_count; i++) {
        for (const char *const *word = lists[i]; *word; word++, count++)
            bytes += strlen(*word) + 1;
    }
    char **words = as_allocate((count + 1) * sizeof *words + bytes, 1);
    char *text = (char *)(words + count + 1);
    char **next = words;
    for (size_t i = 0; i < list_count; i++) {
        for (const char *const *word = lists[i]; *word; word++) {
            *next++ = text;
            text = stpcpy(text, *word) + 1;
        }
    }
    return words;
}

static bool may_sample_kernel(void)
{
    as_event event;
    return as_event_find(&event, "task-clock") && as_event_probe(&event) == 0 &&
           !event.is_user_only;
}

/* cpu-clock needs no hardware counters, and its samples are CPU time as they stand. Left to itself,
 * perf asks for BPF events and kernel frames, and gives up if an ordinary user is refused them. */
char **as_perf_words(const as_perf *perf, as_sampling sampling, char *const *command)
{
    const char *graph = strcmp(sampling.unwinding, "dwarf") == 0 ? "dwarf,16384" : "fp";
    char period[48];
    char buffer[48];
    char runs[24];
    snprintf(period, sizeof period, "--count=%.0f", sampling.period_seconds * 1e9);
    snprintf(buffer, sizeof buffer, "--mmap-pages=%zuK", buffer_kib());
    snprintf(runs, sizeof runs, "%zu", sampling.runs);
    const char *const start[] = {perf->program, "--buildid-dir", perf->cache, "record", NULL};
    const char *const what[] = {"--event=cpu-clock", period, "--call-graph", graph, buffer, NULL};
    const char *const without[] = {"--no-bpf-event", "--no-buildid", "--no-buildid-cache",
                                   may_sample_kernel() ? NULL : "--user-callchains", NULL};
    const char *const where[] = {"--output", perf->recording, "--", NULL};
    const char *const repeat[] = {
        sampling.runs > 1 ? "/bin/sh" : NULL, "-c", REPEATER, "sh", runs, NULL};
    const char *const *const lists[] = {start, what,   without,
                                        where, repeat, (const char *const *)command};
    return join_words(lists, PH_LENGTH(lists));
}

/* perf explains itself at length, and its first sentence is the one that names the cause. */
static ph_status explain(const as_perf *perf, const char *action, ph_error *error)
{
    char text[4096] = "";
    FILE *errors = fopen(perf->errors, "re");
    if (errors) {
        text[fread(text, 1, sizeof text - 1, errors)] = '\0';
        fclose(errors);
    }
    if (strstr(text, "perf_event_paranoid") || strstr(text, "No permission") ||
        strstr(text, "Operation not permitted"))
        return ph_fail(error, PH_INVALID,
                       "perf is denied access to the kernel's events. `sysctl "
                       "kernel.perf_event_paranoid=2` allows it, and a container also needs "
                       "--cap-add PERFMON");
    const char *cause = text + (strncmp(text, "Error:", 6) == 0 ? 6 : 0);
    cause += strspn(cause, " \t\n");
    return ph_fail(error, PH_INVALID,
                   "perf cannot %s (%.*s). Check that `perf record -g true && perf script` works",
                   action, *cause ? (int)ph_min(strcspn(cause, "\n"), 160) : 160,
                   *cause ? cause : "it gave no reason");
}

/* Among the hooks, and so sparing any server that one of them started. */
static ph_status run_perf(const as_perf *perf, char *const *words, const char *action,
                          ph_error *error)
{
    const as_launch launch = {
        .terms = {.timeout = PATIENCE_SECONDS, .keeps_leftovers = true},
        .folder = perf->bench->scratch,
        .input = "/dev/null",
        .output = perf->output,
        .errors = perf->errors,
        .variables = {AS_PERF_VARIABLE, "DEBUGINFOD_URLS="},
        .argv = words,
    };
    as_observation seen;
    PH_TRY(as_launcher_run(&perf->bench->hooks, &seen, &launch, error));
    if (seen.start_error)
        return ph_fail(error, PH_INVALID, "%s cannot be started (%s). Install perf again",
                       perf->program, strerror(seen.start_error));
    return seen.wait_status == 0 && !seen.timed_out ? PH_OK : explain(perf, action, error);
}

ph_status as_perf_check(const as_perf *perf, ph_error *error)
{
    char **words =
        as_perf_words(perf, (as_sampling){"fp", 0.001, 1}, (char *[]){"/bin/sh", "-c", ":", NULL});
    const ph_status status = run_perf(perf, words, "record", error);
    unlink(perf->recording);
    free(words);
    return status;
}

/* Inlined frames would cost a run of addr2line for each object, and can take minutes. */
ph_status as_perf_collect(const as_perf *perf, as_stacks *stacks, ph_error *error)
{
    char *const words[] = {perf->program, "--buildid-dir",      perf->cache, "script",
                           "--input",     perf->recording,      "--fields",  AS_SCRIPT_FIELDS,
                           "--no-inline", "--show-lost-events", NULL};
    const ph_status status = run_perf(perf, words, "read its recording", error);
    unlink(perf->recording);
    PH_TRY(status);
    FILE *script = fopen(perf->output, "re");
    if (!script)
        return ph_fail_system(error, errno, "read", perf->output);
    as_stacks_read(stacks, script);
    fclose(script);
    return PH_OK;
}
