#include "assay/measure/sampler.h"

#include "assay/measure/cgroup.h"
#include "assay/measure/command.h"
#include "assay/measure/device.h"
#include "assay/measure/files.h"
#include "assay/measure/machine.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_EVENTS "cycles,instructions,cache-misses,branches,branch-misses"

enum { SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127, SHELL_SIGNAL_BASE = 128 };

static const char *const PROCESS_METRICS[AS_PROCESS_METRICS][2] = {
    {AS_WALL, AS_SECONDS},         {AS_CPU, AS_SECONDS},  {"user", AS_SECONDS},
    {"system", AS_SECONDS},        {AS_MEMORY, AS_BYTES}, {AS_PEAK_TIME, AS_SECONDS},
    {AS_SAMPLING_GAP, AS_SECONDS},
};

/* Not if a hook may put another program on PATH, or if PATH depends on an arm's folder. */
static bool can_search_once(const as_plan *plan)
{
    for (const char *rest = getenv("PATH"); rest && *rest == '/'; rest++) {
        rest = strchr(rest, ':');
        if (!rest)
            return !plan->prepare[AS_BASELINE] && !plan->prepare[AS_CANDIDATE];
    }
    return false;
}

/* If either arm needs a shell, both get one, so that both pay for it. */
static ph_status choose_words(as_sampler *s, const bool is_live[AS_ARM_COUNT], ph_error *error)
{
    const as_plan *plan = &s->c->plan;
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (plan->command[arm] && !plan->no_shell)
            s->uses_shell |= as_needs_shell(plan->command[arm], s->bench->folders[arm]);
    }
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (!is_live[arm])
            continue;
        const char *command = plan->command[arm] ? plan->command[arm] : "";
        s->words[arm] = s->uses_shell ? as_shell_words(command) : as_split_words(command);
        if (!s->words[arm] || !command[strspn(command, " \t\n")])
            return ph_fail(error, PH_BAD_ARGUMENT, "the %s is empty, or has an open quote",
                           AS_ARM_ROLES[arm]);
        if (!strchr(s->words[arm][0], '/') && can_search_once(plan))
            s->programs[arm] = as_locate_file(s->words[arm][0], ".", true);
    }
    as_case_note_condition(s->c, "start", "%s",
                           s->uses_shell ? "through /bin/sh" : "directly, with no shell");
    return PH_OK;
}

static ph_status add_event(as_sampler *s, const char *name, ph_error *error)
{
    as_event event;
    if (!as_event_find(&event, name))
        return ph_fail(error, PH_BAD_ARGUMENT, "--events knows no event \"%s\"", name);
    const bool is_clock = strstr(name, "-clock") != NULL;
    const size_t metric = as_case_add_metric(s->c, name, is_clock ? AS_SECONDS : "");
    for (size_t i = 0; i < s->terms.event_count; i++) {
        if (s->event_metrics[i] == metric)
            return PH_OK;
    }
    if (metric == AS_NO_METRIC || s->terms.event_count == AS_MOST_EVENTS)
        return ph_fail(error, PH_BAD_ARGUMENT, "--events takes at most %d, defaults included",
                       AS_MOST_EVENTS);
    const int code = as_event_probe(&event);
    if (code == 0) {
        s->event_metrics[s->terms.event_count] = metric;
        s->terms.events[s->terms.event_count++] = event;
    }
    if (code == EACCES || code == EPERM)
        as_case_note_condition(
            s->c, "counters",
            "access is denied, and `sysctl kernel.perf_event_paranoid=1` allows them");
    else if (code != 0 && !json_object_get(s->c->conditions, "counters"))
        as_case_note_condition(s->c, "counters",
                               "this machine lacks them, but `--events "
                               "task-clock,page-faults` needs no hardware");
    else if (code == 0 && event.is_user_only)
        as_case_note_condition(s->c, "counter scope", "user space only");
    else if (event.is_from_usage)
        as_case_note_condition(s->c, "context switches", "from rusage");
    if (code == 0 && event.misses_some_cores)
        as_case_note_condition(s->c, "hybrid counters",
                               "some kinds of core cannot count an event, so its figure is "
                               "estimated or missing when the command runs on them");
    return PH_OK;
}

static ph_status add_events(as_sampler *s, const char *list, ph_error *error)
{
    char *copy = as_copy(list);
    ph_status status = PH_OK;
    for (char *rest = copy; rest && status == PH_OK;)
        status = add_event(s, strsep(&rest, ","), error);
    free(copy);
    return status;
}

static ph_status declare_work(as_case *c, ph_error *error)
{
    if (!c->plan.work && !c->plan.workload_grows)
        return PH_OK;
    if (c->plan.work && as_case_find_metric(c, c->plan.work) == AS_NO_METRIC)
        return ph_fail(error, PH_BAD_ARGUMENT, "--work names %s, which is no --extract here",
                       c->plan.work);
    return as_case_add_metric(c, AS_WALL_PER_WORK, AS_SECONDS) == AS_NO_METRIC
               ? ph_fail(error, PH_BAD_INPUT, "there are too many metrics")
               : PH_OK;
}

static ph_status declare_metrics(as_sampler *s, ph_error *error)
{
    as_case *c = s->c;
    const char *claimed = as_plan_metric(&c->plan);
    if (as_plan_is_service(&c->plan))
        PH_TRY(as_declare_service(c, error));
    if (as_plan_judges(&c->plan, AS_OUTPUT_BYTES) || as_list_has(c->plan.required, AS_OUTPUT_BYTES))
        as_case_add_metric(c, AS_OUTPUT_BYTES, AS_BYTES);
    for (size_t i = 0; i < AS_PROCESS_METRICS; i++)
        s->process_metrics[i] = as_case_add_metric(c, PROCESS_METRICS[i][0], PROCESS_METRICS[i][1]);
    if (c->limit == AS_CGROUP_V1 || c->limit == AS_CGROUP_V2)
        as_case_add_metric(c, AS_CHARGED_MEMORY, AS_BYTES);
    PH_TRY(add_events(s, DEFAULT_EVENTS, error));
    const size_t ipc = as_case_add_metric(c, "IPC", "");
    if (ipc == AS_NO_METRIC || s->process_metrics[AS_PROCESS_METRICS - 1] == AS_NO_METRIC)
        return ph_fail(error, PH_BAD_INPUT, "there are too many metrics");
    as_case_set_sense(c, ipc, AS_HIGHER_IS_BETTER);
    for (size_t i = 0; as_list_text(c->plan.events, i); i++)
        PH_TRY(add_events(s, as_list_text(c->plan.events, i), error));
    PH_TRY(as_declare_device(c, error));
    PH_TRY(as_declare_phases(c, error));
    PH_TRY(as_output_reader_create(&s->outputs, c, error));
    PH_TRY(declare_work(c, error));
    as_event event;
    if (as_case_find_metric(c, claimed) != AS_NO_METRIC)
        return PH_OK;
    if (as_event_find(&event, claimed))
        return add_event(s, claimed, error);
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "--metric %s is not wall, cpu, a counter, a declared phase or operation, "
                   "or the name of an --extract",
                   claimed);
}

static ph_status check_metric_names(const as_case *c, const json_t *names, const char *option,
                                    ph_error *error)
{
    for (size_t i = 0; as_list_text(names, i); i++) {
        if (as_case_find_metric(c, as_list_text(names, i)) == AS_NO_METRIC)
            return ph_fail(error, PH_BAD_ARGUMENT, "%s names %s, which is no metric here", option,
                           as_list_text(names, i));
    }
    return PH_OK;
}

static ph_status prepare_sampler(as_sampler *s, const bool is_live[AS_ARM_COUNT], ph_error *error)
{
    const as_plan *plan = &s->c->plan;
    if (plan->input && access(plan->input, R_OK) != 0)
        return ph_fail_system(error, errno, "read", plan->input);
    PH_TRY(choose_words(s, is_live, error));
    PH_TRY(declare_metrics(s, error));
    PH_TRY(check_metric_names(s->c, plan->higher_is_better, "--higher-is-better", error));
    return check_metric_names(s->c, plan->lower_is_better, "--lower-is-better", error);
}

ph_status as_sampler_create(as_sampler *s, const as_bench *bench, as_case *c,
                            const bool is_live[AS_ARM_COUNT], bool needs_shell, ph_error *error)
{
    const as_plan *plan = &c->plan;
    const char *obstacle = NULL;
    c->limit = plan->memory_limit > 0 ? as_find_limit_kind(&obstacle) : AS_NO_LIMIT;
    if (obstacle)
        as_case_note_deviation(c, "No cgroup could hold the memory limit: %s.", obstacle);
    c->memory_budget = plan->memory_limit > 0 ? plan->memory_limit : as_usable_memory();
    *s = (as_sampler){
        .bench = bench,
        .c = c,
        .uses_shell = needs_shell,
        .terms = {.timeout = plan->timeout, .memory_limit = plan->memory_limit, .limit = c->limit},
    };
    const ph_status status = prepare_sampler(s, is_live, error);
    if (status != PH_OK)
        as_sampler_free(s);
    return status;
}

void as_sampler_free(as_sampler *s)
{
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        free(s->words[arm]);
        free(s->programs[arm]);
    }
    as_output_reader_free(s->outputs);
    json_decref(s->served.round.view);
    *s = (as_sampler){0};
}

static as_run find_outcome(const as_sampler *s, const as_observation *seen)
{
    if (seen->out_of_memory || seen->timed_out)
        return (as_run){.outcome = seen->out_of_memory ? AS_OUT_OF_MEMORY : AS_TIMED_OUT};
    if (as_plan_is_service(&s->c->plan) && seen->was_cancelled)
        return (as_run){.outcome = AS_COMPLETED};
    if (WIFSIGNALED(seen->wait_status))
        return (as_run){.outcome = AS_CRASHED, .code = WTERMSIG(seen->wait_status)};
    const int code = WEXITSTATUS(seen->wait_status);
    if (s->uses_shell && code > SHELL_SIGNAL_BASE && code <= SHELL_SIGNAL_BASE + SIGSYS)
        return (as_run){.outcome = AS_CRASHED, .code = code - SHELL_SIGNAL_BASE};
    return (as_run){.outcome = code ? AS_FAILED : AS_COMPLETED, .code = code};
}

/* Some virtual machines offer counters that never count. No program runs in zero cycles. */
static double nonzero_count(const as_case *c, double *values, const char *name)
{
    double *count = &values[as_case_find_metric(c, name)];
    if (*count == 0)
        *count = NAN;
    return *count;
}

static void take_values(const as_sampler *s, double *values, const as_observation *seen)
{
    as_case *c = s->c;
    const double of_process[AS_PROCESS_METRICS] = {
        seen->wall,       seen->user + seen->system, seen->user,       seen->system,
        seen->peak_bytes, seen->peak_seconds,        seen->longest_gap};
    for (size_t i = 0; i < AS_MOST_METRICS; i++)
        values[i] = NAN;
    for (size_t i = 0; i < AS_PROCESS_METRICS; i++)
        values[s->process_metrics[i]] = of_process[i];
    const size_t charged = as_case_find_metric(c, AS_CHARGED_MEMORY);
    if (charged != AS_NO_METRIC && seen->peak_charge > 0)
        values[charged] = seen->peak_charge;
    for (size_t i = 0; i < s->terms.event_count; i++) {
        as_metric *metric = &c->metrics[s->event_metrics[i]];
        values[s->event_metrics[i]] = seen->readings[i].value * (*metric->unit ? 1e-9 : 1);
        metric->is_estimated |= seen->readings[i].is_estimated;
    }
    values[as_case_find_metric(c, "IPC")] =
        nonzero_count(c, values, "instructions") / nonzero_count(c, values, "cycles");
}

/* A growing workload that nothing counts is taken to be one unit for each worker. */
static void divide_by_work(const as_case *c, as_arm_id arm, double *values, double wall)
{
    const double work = c->plan.work ? values[as_case_find_metric(c, c->plan.work)]
                                     : as_plan_workers(&c->plan, arm);
    values[as_case_find_metric(c, AS_WALL_PER_WORK)] = work > 0 ? wall / work : NAN;
}

static void weigh_output(const as_sampler *s, as_arm_id arm, double *values)
{
    const as_plan *plan = &s->c->plan;
    const size_t metric = as_case_find_metric(s->c, AS_OUTPUT_BYTES);
    if (metric == AS_NO_METRIC || as_plan_extracts(plan, AS_OUTPUT_BYTES))
        return;
    values[metric] = as_plan_is_service(plan) ? s->served.round.mean_reply_bytes
                     : plan->output_files
                         ? as_total_file_bytes(plan->output_files, s->bench->folders[arm])
                         : as_file_bytes(s->bench->output);
}

static void evict_cold_files(const as_sampler *s, as_arm_id arm)
{
    const as_plan *plan = &s->c->plan;
    for (size_t i = 0; as_list_text(plan->cold_files, i); i++) {
        char *path = as_path_in(s->bench->folders[arm], as_list_text(plan->cold_files, i));
        if (!as_evict_file(path))
            as_case_note_deviation(s->c, "%s could not be dropped from the page cache.", path);
        free(path);
    }
}

static ph_status serve(as_sampler *s, as_observation *seen, as_arm_id arm, const as_launch *launch,
                       ph_error *error)
{
    const as_round_terms terms = {s->bench, s->c, arm, NULL, s->outputs, s->schedule_seed};
    json_decref(s->served.round.view);
    return as_serve(&s->served, seen, *launch, terms, error);
}

/* A server's output is its replies, and it must live until it is told to stop. */
static void finish_round(const as_sampler *s, as_sample *sample)
{
    const as_round *round = &s->served.round;
    sample->run.output = round->output;
    if (sample->run.outcome == AS_TIMED_OUT) {
        ph_error_set(&sample->complaint, "it was not ready within --ready-timeout");
    } else if (sample->run.outcome == AS_COMPLETED && !sample->seen.was_cancelled) {
        sample->run.outcome = AS_FAILED;
        ph_error_set(&sample->complaint,
                     "a server must stay in the foreground until it is stopped");
    } else if (sample->run.outcome == AS_COMPLETED && round->has_wrong_reply) {
        sample->run.outcome = AS_FAILED_CHECK;
        sample->complaint = round->complaint;
    }
}

static ph_status run_arm(as_sampler *s, as_sample *sample, as_arm_id arm, const char *variable,
                         double cancel_after, ph_error *error)
{
    const as_bench *bench = s->bench;
    const as_plan *plan = &s->c->plan;
    as_launch launch = {s->terms,      bench->folders[arm], plan->input ? plan->input : "/dev/null",
                        bench->output, bench->errors,       {variable, bench->trace_variable},
                        s->words[arm], s->programs[arm]};
    launch.terms.cancel_after = cancel_after;
    PH_TRY(as_plan_is_service(plan)
               ? serve(s, &sample->seen, arm, &launch, error)
               : as_launcher_run(&bench->measured, &sample->seen, &launch, error));
    if (sample->seen.start_error) {
        char *name = as_format("the %s (%s)", AS_ARM_ROLES[arm], plan->command[arm]);
        ph_error_set_system(error, sample->seen.start_error, "start", name);
        free(name);
        return PH_IO_ERROR;
    }
    sample->run = find_outcome(s, &sample->seen);
    sample->run.errors = as_classify_errors(s->outputs, bench->errors);
    char *line = sample->run.outcome == AS_COMPLETED ? as_copy("") : as_last_line(bench->errors);
    ph_error_set(&sample->complaint, "%s", line);
    free(line);
    if (s->uses_shell &&
        (sample->run.code == SHELL_NOT_FOUND || sample->run.code == SHELL_CANNOT_EXECUTE))
        return ph_fail(error, PH_INVALID, "cannot start the %s (%s): %s", AS_ARM_ROLES[arm],
                       plan->command[arm], sample->complaint.message);
    return PH_OK;
}

ph_status as_take_sample(as_sampler *s, as_sample *sample, as_arm_id arm, const char *variable,
                         double cancel_after, ph_error *error)
{
    const as_bench *bench = s->bench;
    const as_plan *plan = &s->c->plan;
    PH_TRY(as_run_hook(bench, (as_hook){"--prepare", plan->prepare[arm], arm, NULL, 0}, error));
    evict_cold_files(s, arm);
    as_file_stamps before = as_stamp_files(plan->output_files, bench->folders[arm]);
    as_device_watch *watch = as_watch_device(bench->measured.pid);
    sample->seen = (as_observation){0};
    const ph_status status = run_arm(s, sample, arm, variable, cancel_after, error);
    take_values(s, sample->values, &sample->seen);
    as_end_device_watch(watch, s->c, sample->values);
    PH_TRY(status);
    if (as_plan_is_service(plan))
        as_take_service_values(s->c, sample->values, &s->served);
    weigh_output(s, arm, sample->values);
    as_read_outputs(s->outputs, &sample->run, sample->values, bench->folders[arm], bench->output,
                    bench->errors);
    sample->peak_phase = as_read_phases(s->c, arm, sample->values, &sample->seen, bench->trace);
    if (plan->work || plan->workload_grows)
        divide_by_work(s->c, arm, sample->values, sample->seen.wall);
    if (as_plan_is_service(plan))
        finish_round(s, sample);
    if (sample->run.outcome != AS_COMPLETED || cancel_after > 0 || as_plan_is_service(plan))
        return PH_OK;
    const char *stale = as_find_unwritten(&before, plan->output_files, bench->folders[arm]);
    const ph_status checked =
        stale ? ph_fail(&sample->complaint, PH_INVALID, "it did not write %s", stale)
              : as_run_hook(bench,
                            (as_hook){"--check", plan->check, arm, bench->output, plan->timeout},
                            &sample->complaint);
    if (checked == PH_INVALID)
        sample->run.outcome = AS_FAILED_CHECK;
    else if (checked != PH_OK)
        *error = sample->complaint;
    return checked == PH_INVALID ? PH_OK : checked;
}
