#include "assay/measure/suite_runner.h"

#include "assay/import/text.h"
#include "assay/judge/evidence.h"
#include "assay/measure/audit.h"
#include "assay/measure/command.h"
#include "assay/measure/conditions.h"
#include "assay/measure/filter.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/interrupts.h"
#include "base/integer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void notify(const as_suite_runner *runner, char *text)
{
    runner->experiment->notice(runner->experiment->user, text);
    free(text);
}

/* These name figures that the harness reports, which a process does not have. */
static json_t *options_of_process(const json_t *options)
{
    static const char *const of_benchmarks[] = {"metric", "quality", "higher-is-better",
                                                "lower-is-better", "require"};
    json_t *rest = json_copy((json_t *)options);
    for (size_t i = 0; i < PH_LENGTH(of_benchmarks); i++)
        json_object_del(rest, of_benchmarks[i]);
    return rest;
}

/* To free(). */
static char *results_path(const as_suite_runner *runner, as_arm_id arm)
{
    const as_bench *bench = runner->experiment->bench;
    const char *file = runner->plan.suite_file[arm];
    return file ? as_path_in(bench->folders[arm], file) : as_copy(bench->output);
}

/* Each run's file is removed once it is read, so one that is there already is the user's own. */
static ph_status set_aside(const as_suite_runner *runner, const char *path, ph_error *error)
{
    struct stat about;
    if (stat(path, &about) != 0 || S_ISDIR(about.st_mode))
        return PH_OK;
    if (!S_ISREG(about.st_mode))
        return ph_fail(error, PH_BAD_ARGUMENT, "--suite-file %s is neither a file nor a folder",
                       path);
    char *aside = as_format("%s.old", path);
    for (int copy = 2; access(aside, F_OK) == 0; copy++) {
        free(aside);
        aside = as_format("%s.old-%d", path, copy);
    }
    const ph_status status =
        rename(path, aside) == 0 ? PH_OK : ph_fail_system(error, errno, "write", aside);
    if (status == PH_OK)
        notify(runner, as_format("each run writes %s anew, so the file that was there is now %s",
                                 path, aside));
    free(aside);
    return status;
}

ph_status as_suite_runner_open(as_suite_runner *runner, const as_experiment *experiment,
                               const as_case *declared, ph_error *error)
{
    static const bool both[AS_ARM_COUNT] = {true, true};
    *runner = (as_suite_runner){.experiment = experiment, .options = json_copy(declared->options)};
    json_object_del(runner->options, "benchmark");
    json_object_del(runner->options, "benchmark-metric");
    PH_TRY(as_plan_read(&runner->plan, runner->options, error));
    PH_TRY(as_record_add_case(&runner->owner, &runner->process, options_of_process(runner->options),
                              error));
    as_case *process = runner->process;
    process->is_paired = true;
    json_object_update(process->conditions, declared->conditions);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++, runner->set_up_arms++) {
        as_keep_first(&process->arms[arm].hardware, declared->arms[arm].hardware);
        process->arms[arm].measured_at = declared->arms[arm].measured_at;
        const as_hook hook = {.role = "--setup", .command = runner->plan.setup[arm], .arm = arm};
        PH_TRY(as_run_hook(experiment->bench, hook, error));
    }
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT && runner->plan.suite_file[arm]; arm++) {
        char *path = results_path(runner, arm);
        const ph_status status = set_aside(runner, path, error);
        free(path);
        PH_TRY(status);
    }
    PH_TRY(as_sampler_create(&runner->sampler, experiment->bench, process, both, false, error));
    return as_note_conditions(process, experiment->bench, both, error);
}

void as_suite_runner_close(as_suite_runner *runner)
{
    as_excuse_interrupts(true);
    for (as_arm_id arm = 0; arm < runner->set_up_arms; arm++) {
        const as_hook hook = {
            .role = "--cleanup", .command = runner->plan.cleanup[arm], .arm = arm};
        ph_error fault;
        if (as_run_hook(runner->experiment->bench, hook, &fault) == PH_INVALID)
            notify(runner, as_copy(fault.message));
    }
    as_excuse_interrupts(false);
    as_sampler_free(&runner->sampler);
    as_record_free(&runner->owner);
    json_decref(runner->options);
    *runner = (as_suite_runner){0};
}

/* A time later than the stamp of any file written so far, and no later than that of any to come. */
static double next_file_time(void)
{
    struct timespec tick;
    struct timespec now;
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    tick.tv_nsec *= 2;
    nanosleep(&tick, NULL);
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - 1e-4;
}

static void complain_once(as_suite_runner *runner, as_arm_id arm, const char *what,
                          const char *detail)
{
    if (!runner->has_complained[arm])
        notify(runner,
               as_format("the %s %s%s%s", AS_ARM_ROLES[arm], what, *detail ? ": " : "", detail));
    runner->has_complained[arm] = true;
}

static void read_results(as_suite_runner *runner, as_suite_run *result, as_arm_id arm,
                         const as_sample *sample, double started_at)
{
    char *path = results_path(runner, arm);
    ph_error fault;
    if (sample->run.outcome != AS_COMPLETED) {
        char *printed = as_last_line(runner->experiment->bench->output);
        complain_once(runner, arm, as_describe_run(sample->run).text,
                      *sample->complaint.message ? sample->complaint.message : printed);
        free(printed);
    } else if (as_import_path(&result->side, path, started_at, &fault) == PH_OK) {
        result->is_read = true;
    } else {
        /* The name of a scratch file would mean nothing to the user. */
        const char *rest = runner->plan.suite_file[arm] ? NULL : as_after(fault.message, path);
        char *detail = as_format("%s%s", rest ? "its output" : "", rest ? rest : fault.message);
        complain_once(runner, arm, "gave no results that can be read", detail);
        free(detail);
    }
    if (runner->plan.suite_file[arm])
        unlink(path); /* This leaves a folder as it is. */
    free(path);
}

ph_status as_run_suite_arm(as_suite_runner *runner, as_suite_run *result, as_arm_id arm,
                           const char *filter, const char *variable, ph_error *error)
{
    *result = (as_suite_run){.side = {.plan = &runner->plan}};
    as_sampler filtered = runner->sampler;
    char *command = as_fill_filter(runner->plan.command[arm], filter);
    filtered.words[arm] = as_must((filtered.uses_shell ? as_shell_words : as_split_words)(command));
    free(command);
    const double started_at = runner->plan.suite_file[arm] ? next_file_time() : 0;
    as_sample sample;
    int failure = 0;
    const ph_status status =
        as_needs_audit(&filtered, true)
            ? as_take_audited_sample(&filtered, &sample, &failure, arm, variable, error)
            : as_take_sample(&filtered, &sample, arm, variable, 0, error);
    free(filtered.words[arm]);
    PH_TRY(status);
    if (failure) {
        sample.run = (as_run){.outcome = AS_FAILED, .code = failure};
        char *printed = as_last_line(runner->experiment->bench->errors);
        ph_error_set(&sample.complaint, "a command inside it failed%s%s", *printed ? ": " : "",
                     printed);
        free(printed);
    }
    result->run =
        (as_run){.outcome = sample.run.outcome, .code = sample.run.code, .signs = sample.run.signs};
    read_results(runner, result, arm, &sample, started_at);
    return PH_OK;
}
