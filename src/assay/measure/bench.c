#include "assay/measure/bench.h"

#include "assay/measure/command.h"
#include "assay/measure/outputs.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/interrupts.h"

#include <stdlib.h>

ph_status as_bench_open(as_bench *bench, ph_error *error)
{
    *bench = (as_bench){0};
    char *scratch;
    PH_TRY(as_make_scratch_folder(&scratch, error));
    *bench = (as_bench){.scratch = scratch, .folders = {".", "."}};
    bench->output = as_path_in(bench->scratch, "output");
    bench->errors = as_path_in(bench->scratch, "errors");
    bench->trace = as_path_in(bench->scratch, "trace.json");
    bench->trace_variable = as_format("ASSAY_TRACE=%s", bench->trace);
    bench->hook_output = as_path_in(bench->scratch, "hook-output");
    bench->hook_errors = as_path_in(bench->scratch, "hook-errors");
    ph_status status = as_launcher_start(&bench->measured, scratch, error);
    if (status == PH_OK)
        status = as_launcher_start(&bench->hooks, NULL, error);
    else
        as_remove_folder(scratch); /* Once it has started, the launcher removes the folder. */
    if (status != PH_OK) {
        as_bench_close(bench);
        return status;
    }
    as_catch_interrupts();
    return PH_OK;
}

void as_bench_close(as_bench *bench)
{
    as_launcher_stop(&bench->hooks);
    as_launcher_stop(&bench->measured);
    free(bench->scratch);
    free(bench->output);
    free(bench->errors);
    free(bench->trace);
    free(bench->trace_variable);
    free(bench->hook_output);
    free(bench->hook_errors);
    *bench = (as_bench){0};
}

static ph_status explain(const as_bench *bench, as_hook hook, const as_observation *seen,
                         ph_error *error)
{
    if (seen->start_error)
        return ph_fail_system(error, seen->start_error, "start", hook.role);
    if (!seen->timed_out && seen->wait_status == 0)
        return PH_OK;
    char *line = as_last_line(bench->hook_errors);
    if (!*line) {
        free(line);
        line = as_last_line(bench->hook_output);
    }
    ph_error_set(error, "%s %s for the %s (%s)%s%s", hook.role,
                 seen->timed_out ? "timed out" : "failed", AS_ARM_ROLES[hook.arm], hook.command,
                 *line ? ": " : "", line);
    free(line);
    return PH_INVALID;
}

ph_status as_run_hook(const as_bench *bench, as_hook hook, ph_error *error)
{
    if (!hook.command)
        return PH_OK;
    char **words = as_shell_words(hook.command);
    char *arm = as_format("ASSAY_ARM=%s", AS_ARM_ROLES[hook.arm]);
    char *output = as_format("ASSAY_OUTPUT=%s", hook.subject ? hook.subject : bench->output);
    const as_launch launch = {
        .terms = {.timeout = hook.timeout, .keeps_leftovers = true},
        .folder = bench->folders[hook.arm],
        .input = hook.subject ? hook.subject : "/dev/null",
        .output = bench->hook_output,
        .errors = bench->hook_errors,
        .variables = {arm, output},
        .argv = words,
    };
    as_observation seen;
    const ph_status status = as_launcher_run(&bench->hooks, &seen, &launch, error);
    free(output);
    free(arm);
    free(words);
    return status == PH_OK ? explain(bench, hook, &seen, error) : status;
}
