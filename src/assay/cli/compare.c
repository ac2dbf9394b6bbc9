#include "assay/cases/cases.h"
#include "assay/cli/run.h"
#include "assay/git/revisions.h"
#include "assay/record/decode.h"
#include "assay/record/encode.h"
#include "assay/record/journal.h"
#include "assay/support/alloc.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_saved_arm(const char *operand)
{
    const char *suffix = strrchr(operand, '.');
    return suffix && (strcmp(suffix, ".json") == 0 || strcmp(suffix, ".journal") == 0) &&
           access(operand, F_OK) == 0 && access(operand, X_OK) != 0;
}

static ph_status adopt_baseline(as_case *c, const as_case *saved, ph_error *error)
{
    const as_arm *from = &saved->arms[AS_BASELINE];
    as_arm *to = &c->arms[AS_BASELINE];
    c->is_paired = false;
    to->hardware = from->hardware ? as_copy(from->hardware) : NULL;
    to->measured_at = from->measured_at;
    to->memory_timeline = json_incref(from->memory_timeline);
    to->peak_phase = from->peak_phase ? as_copy(from->peak_phase) : NULL;
    to->untidy_runs = from->untidy_runs;
    to->hidden_failure = from->hidden_failure;
    to->setup_seconds = from->setup_seconds;
    for (size_t i = 0; i < AS_VIEW_COUNT; i++)
        to->views[i] = json_incref(from->views[i]);
    to->lifecycle = from->lifecycle;
    to->failed_warmups = from->failed_warmups;
    json_array_extend(c->deviations, saved->deviations);
    for (void *entry = json_object_iter(saved->conditions); entry;
         entry = json_object_iter_next(saved->conditions, entry)) {
        const char *key = json_object_iter_key(entry);
        const bool is_shared = strncmp(key, AS_PRINTED_UNIT, strlen(AS_PRINTED_UNIT)) == 0;
        char *name = as_format("%s%s", is_shared ? "" : "saved baseline's ", key);
        json_object_set(c->conditions, name, json_object_iter_value(entry));
        free(name);
    }
    json_array_extend(c->doubts, saved->doubts);
    for (size_t i = 0; i < saved->metric_count; i++)
        as_case_add_metric(c, saved->metrics[i].name, saved->metrics[i].unit);
    json_t *samples = as_encode_samples(saved, AS_BASELINE, 0);
    const ph_status status = as_decode_samples(c, AS_BASELINE, samples, error);
    json_decref(samples);
    return status;
}

/* These shape the samples themselves, so both arms need the same. */
static ph_status check_overrides(const json_t *saved, const json_t *given, ph_error *error)
{
    static const char *const fixed[] = {"output-file",
                                        "ignore-lines",
                                        "extract",
                                        "memory-limit",
                                        "input",
                                        "work",
                                        "phase",
                                        "operation",
                                        "fallback",
                                        "offload",
                                        "admission-refusal",
                                        "allocator-pressure",
                                        "reduced-workload",
                                        "hardware",
                                        "unified-memory",
                                        "rate",
                                        "duration",
                                        "arrivals",
                                        "preloaded",
                                        "concurrency",
                                        "latency-target",
                                        "preheat",
                                        "body"};
    for (size_t i = 0; i < sizeof fixed / sizeof *fixed; i++) {
        const json_t *value = json_object_get(given, fixed[i]);
        if (value && !json_equal(value, json_object_get(saved, fixed[i])))
            return ph_fail(
                error, PH_BAD_ARGUMENT,
                "the baseline was not saved with this --%s. Measure it again with that option.",
                fixed[i]);
    }
    return PH_OK;
}

/* A judged extract is left out of an output's hash, so both arms must leave out the same. */
static ph_status check_judged(const as_case *saved, const as_plan *plan, ph_error *error)
{
    for (const as_metric *m = saved->metrics; m < saved->metrics + saved->metric_count; m++) {
        if (!plan->ignore_output && !*m->unit && as_plan_extracts(plan, m->name) &&
            as_plan_judges(plan, m->name) != as_plan_judges(&saved->plan, m->name))
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "the baseline's output was saved %s the figure %s, so it cannot match. "
                           "Measure it again with this --metric and --quality, or add "
                           "--ignore-output.",
                           as_plan_judges(plan, m->name) ? "with" : "without", m->name);
    }
    return PH_OK;
}

/* What was stated about the saved arm stays true of it, whatever is now stated. */
static void keep_saved_statements(json_t *options, const json_t *saved)
{
    static const char *const names[] = {"security", "accepted-output", "resident", "admission",
                                        "batching"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        json_t *old = json_array_get(json_object_get(saved, names[i]), 0);
        const json_t *new = json_object_get(options, names[i]);
        if (old)
            json_object_set_new(
                options, names[i],
                json_pack("[OO]", old, json_array_get(new, json_array_size(new) - 1)));
    }
}

/* The candidate runs under the saved options, so that the arms match, except where overridden. */
static ph_status add_saved_cases(as_invocation *in, const as_record *saved, const char *path)
{
    const as_arguments *arguments = &in->arguments;
    if (saved->case_count != 1 || !as_is_single_arm(saved->cases) ||
        json_object_size(arguments->parameters) || json_object_size(arguments->sweep))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "%s must be one case from `assay measure`, and takes no parameters or sweep",
                       path);
    PH_TRY(check_overrides(saved->cases->options, arguments->options, &in->error));
    json_t *options = json_copy(saved->cases->options);
    json_object_del(arguments->options, "baseline");
    json_object_update(options, arguments->options);
    keep_saved_statements(options, saved->cases->options);
    const ph_status status = as_add_cases(&in->record, options, NULL, NULL, &in->error);
    json_decref(options);
    PH_TRY(status);
    PH_TRY(check_judged(saved->cases, &in->record.cases->plan, &in->error));
    return adopt_baseline(in->record.cases, saved->cases, &in->error);
}

static ph_status load_saved_arm(as_invocation *in, const char *path)
{
    as_record saved;
    PH_TRY(as_spare_from_exports(in, path, 0));
    PH_TRY(as_read_record(&saved, path, &in->error));
    const ph_status status = add_saved_cases(in, &saved, path);
    as_record_free(&saved);
    return status;
}

static const char *given(const as_invocation *in, const char *option)
{
    return json_string_value(json_object_get(in->arguments.options, option));
}

/* With fewer operands than arms, the arms share one command. */
static ph_status take_commands(as_invocation *in, size_t operand_count, size_t arm_count)
{
    const as_arguments *arguments = &in->arguments;
    if (arguments->operand_count != operand_count)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected %s, but found %zu",
                       operand_count > 1 ? "two commands, each in quotes"
                       : arm_count > 1 ? "one command in quotes, which --git runs in both revisions"
                                       : "one command in quotes",
                       arguments->operand_count);
    for (size_t arm = 0; arm < arm_count; arm++) {
        const char *command = arguments->operands[arm % operand_count];
        PH_TRY(as_check_utf8(command, &in->error));
        as_option_add(arguments->options, as_option_find(AS_ARM_ROLES[arm]), command);
    }
    as_choose_seed(arguments->options);
    return PH_OK;
}

static ph_status add_cases(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    PH_TRY(as_add_cases(&in->record, arguments->options, arguments->parameters, arguments->sweep,
                        &in->error));
    return as_spare_case_files(in);
}

static ph_status check_out(as_invocation *in, as_revisions *revisions)
{
    json_t *own_files = json_array();
    for (size_t i = 0; i < AS_EXPORT_COUNT; i++) {
        const char *path = in->arguments.exports[i];
        if (!path)
            continue;
        json_array_append_new(own_files, ph_json_text(path));
        json_array_append_new(own_files, json_sprintf("%s.journal", path));
    }
    const ph_status status =
        as_revisions_check_out(revisions, &in->bench, given(in, "git"), own_files, &in->error);
    json_decref(own_files);
    return status;
}

static bool varies_build(const as_case *c, const char *build)
{
    const as_case *first = c->step_count > 0 ? c->steps : c;
    return build && strcmp(first->plan.build, build) != 0;
}

static ph_status prepare_revisions(as_invocation *in, as_revisions *revisions)
{
    const char *build = given(in, "build");
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        as_option_add(in->arguments.options, as_option_find("revision"), revisions->labels[arm]);
        in->bench.folders[arm] = revisions->folders[arm];
    }
    PH_TRY(add_cases(in));
    if (varies_build(in->record.cases, build))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "--build runs once, so it takes no parameter. --setup runs for each case.");
    for (size_t i = 0; i < in->record.case_count; i++)
        as_note_revisions(&in->record.cases[i], revisions);
    return build ? as_revisions_build(revisions, &in->bench, build, &in->error) : PH_OK;
}

static ph_status compare_revisions(as_invocation *in)
{
    if (in->arguments.operand_count > 0 && is_saved_arm(in->arguments.operands[0]))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "--git measures both revisions, so it takes no saved baseline");
    PH_TRY(take_commands(in, 1, AS_ARM_COUNT));
    as_revisions revisions;
    PH_TRY(check_out(in, &revisions));
    ph_status status = prepare_revisions(in, &revisions);
    if (status == PH_OK) {
        status = as_perform(in);
        if (status == PH_BAD_ARGUMENT && in->arguments.resume)
            ph_error_prefix(&in->error,
                            "--resume needs the same commits, which are now %s and %s: ",
                            revisions.labels[AS_BASELINE], revisions.labels[AS_CANDIDATE]);
    } else {
        as_record_free(&in->record); /* Nothing ran, so there is nothing to report. */
    }
    as_bench_close(&in->bench); /* It borrows the folders. */
    as_revisions_free(&revisions);
    return status;
}

static ph_status compare_with_saved_arm(as_invocation *in)
{
    PH_TRY(load_saved_arm(in, in->arguments.operands[AS_BASELINE]));
    PH_TRY(as_spare_case_files(in));
    return as_perform(in);
}

static ph_status check_suite_arguments(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    if (!json_object_get(arguments->options, "suite") &&
        !json_object_get(arguments->options, "suite-file"))
        return PH_OK;
    if (json_object_size(arguments->parameters) + json_object_size(arguments->sweep) > 0)
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "a suite's cases are its benchmarks, so it takes no parameters or sweep");
    if (arguments->operand_count > 0 && is_saved_arm(arguments->operands[0]))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "--suite runs two commands. For saved results, use `assay import`.");
    return PH_OK;
}

static ph_status compare(as_invocation *in)
{
    PH_TRY(check_suite_arguments(in));
    if (given(in, "git"))
        return compare_revisions(in);
    if (given(in, "build"))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "--build needs --git. Without it, use --setup.");
    PH_TRY(take_commands(in, AS_ARM_COUNT, AS_ARM_COUNT));
    if (is_saved_arm(in->arguments.operands[AS_BASELINE]))
        return compare_with_saved_arm(in);
    PH_TRY(add_cases(in));
    return as_perform(in);
}

static ph_status measure(as_invocation *in)
{
    if (json_object_size(in->arguments.sweep) > 0)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "a sweep needs two arms. Use -L for one.");
    PH_TRY(take_commands(in, 1, 1));
    PH_TRY(add_cases(in));
    return as_perform(in);
}

static ph_status scale(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    if (arguments->operand_count != 1 || !json_object_get(arguments->options, "workers"))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "expected --workers, and one command in quotes with {workers} in it");
    PH_TRY(as_check_utf8(arguments->operands[0], &in->error));
    as_option_add(arguments->options, as_option_find("command"), arguments->operands[0]);
    as_choose_seed(arguments->options);
    PH_TRY(add_cases(in));
    return as_perform(in);
}

const as_command as_compare_command = {
    "compare",
    "'BASELINE' 'CANDIDATE'",
    "Run two commands in pairs, or with --git one command in two revisions, and decide.",
    "'./old input.txt' './new input.txt'",
    AS_WHEN_RUNNING | AS_WHEN_COMPARING,
    compare,
};

const as_command as_measure_command = {
    "measure",
    "'COMMAND'",
    "Measure one arm. Its record can be a later comparison's BASELINE.",
    "'./old input.txt' --export-json old.json",
    AS_WHEN_RUNNING,
    measure,
};

const as_command as_scale_command = {
    "scale",
    "'COMMAND'",
    "Run a command with each count of --workers, and judge the most against the fewest.",
    "--workers 1,2,4 'mpirun -n {workers} ./solver'",
    AS_WHEN_RUNNING | AS_WHEN_SCALING,
    scale,
};
