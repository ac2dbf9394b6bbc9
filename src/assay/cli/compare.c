#include "assay/cli/command.h"
#include "assay/plan/cases.h"
#include "assay/record/decode.h"
#include "assay/record/encode.h"
#include "assay/record/journal.h"
#include "assay/support/alloc.h"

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
    to->lifecycle = from->lifecycle;
    json_array_extend(c->deviations, saved->deviations);
    for (void *entry = json_object_iter(saved->conditions); entry;
         entry = json_object_iter_next(saved->conditions, entry)) {
        char *name = as_format("saved baseline's %s", json_object_iter_key(entry));
        json_object_set(c->conditions, name, json_object_iter_value(entry));
        free(name);
    }
    for (size_t i = 0; i < saved->metric_count; i++)
        as_case_add_metric(c, saved->metrics[i].name, saved->metrics[i].unit);
    json_t *samples = as_encode_samples(saved, AS_BASELINE, 0);
    const ph_status status = as_decode_samples(c, AS_BASELINE, samples, error);
    json_decref(samples);
    return status;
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
    json_t *options = json_copy(saved->cases->options);
    json_object_del(arguments->options, "baseline");
    json_object_update(options, arguments->options);
    const ph_status status = as_add_cases(&in->record, options, NULL, NULL, &in->error);
    json_decref(options);
    return status == PH_OK ? adopt_baseline(in->record.cases, saved->cases, &in->error) : status;
}

static ph_status load_saved_arm(as_invocation *in, const char *path)
{
    as_record saved = {0};
    PH_TRY(as_spare_from_exports(in, path, 0));
    ph_status status = as_read_record(&saved, path, &in->error);
    if (status == PH_OK)
        status = add_saved_cases(in, &saved, path);
    as_record_free(&saved);
    return status;
}

static ph_status declare(as_invocation *in, size_t arm_count)
{
    const as_arguments *arguments = &in->arguments;
    if (arguments->operand_count != arm_count)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected %s, each in quotes, but found %zu",
                       arm_count == 1 ? "one command" : "two commands", arguments->operand_count);
    for (size_t arm = 0; arm < arm_count; arm++) {
        PH_TRY(as_check_utf8(arguments->operands[arm], &in->error));
        as_option_add(arguments->options, as_option_find(AS_ARM_ROLES[arm]),
                      arguments->operands[arm]);
    }
    as_choose_seed(arguments->options);
    if (arm_count == AS_ARM_COUNT && is_saved_arm(arguments->operands[AS_BASELINE]))
        return load_saved_arm(in, arguments->operands[AS_BASELINE]);
    return as_add_cases(&in->record, arguments->options, arguments->parameters, arguments->sweep,
                        &in->error);
}

static ph_status compare(as_invocation *in)
{
    PH_TRY(declare(in, AS_ARM_COUNT));
    return as_perform(in);
}

static ph_status measure(as_invocation *in)
{
    if (json_object_size(in->arguments.sweep) > 0)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "a sweep needs two arms. Use -L for one.");
    PH_TRY(declare(in, 1));
    return as_perform(in);
}

const as_command as_compare_command = {
    "compare",
    "'BASELINE' 'CANDIDATE'",
    "Run two commands in pairs, and decide.",
    "'./old input.txt' './new input.txt'",
    AS_WHEN_RUNNING,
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
