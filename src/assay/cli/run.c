#include "assay/cli/run.h"

#include "assay/cases/yaml.h"
#include "assay/measure/command.h"
#include "assay/support/alloc.h"
#include "base/input.h"

#include <stdlib.h>

#define LARGEST_PLAN ((uint64_t)1 << 20)

static ph_status spare_list(as_invocation *in, const json_t *paths)
{
    for (size_t i = 0; as_list_text(paths, i); i++)
        PH_TRY(as_spare_from_exports(in, as_list_text(paths, i), 0));
    return PH_OK;
}

static ph_status spare_words(as_invocation *in, const char *command)
{
    char **words = command ? as_split_words(command) : NULL;
    ph_status status = PH_OK;
    for (size_t i = 0; status == PH_OK && words && words[i]; i++)
        status = as_spare_from_exports(in, words[i], 0);
    free(words);
    return status;
}

static ph_status spare_files(as_invocation *in, const as_plan *plan)
{
    if (plan->input)
        PH_TRY(as_spare_from_exports(in, plan->input, 0));
    if (plan->service.body)
        PH_TRY(as_spare_from_exports(in, plan->service.body, 0));
    for (size_t i = 0; as_list_text(plan->service.headers, i); i++) {
        if (as_list_text(plan->service.headers, i)[0] == '@')
            PH_TRY(as_spare_from_exports(in, as_list_text(plan->service.headers, i) + 1, 0));
    }
    PH_TRY(spare_list(in, plan->cold_files));
    PH_TRY(spare_list(in, plan->output_files));
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        PH_TRY(spare_words(in, plan->command[arm]));
        if (plan->suite_file[arm])
            PH_TRY(as_spare_from_exports(in, plan->suite_file[arm], 0));
    }
    return spare_words(in, plan->check);
}

ph_status as_spare_case_files(as_invocation *in)
{
    for (size_t i = 0; i < in->record.case_count; i++) {
        const as_case *c = &in->record.cases[i];
        PH_TRY(spare_files(in, &c->plan));
        for (size_t step = 0; step < c->step_count; step++)
            PH_TRY(spare_files(in, &c->steps[step].plan));
        for (size_t variant = 0; variant < c->variant_count; variant++)
            PH_TRY(spare_files(in, &c->variants[variant].plan));
    }
    return PH_OK;
}

static ph_status read_plan(as_invocation *in, const ph_input *input)
{
    if (input->size > LARGEST_PLAN)
        return ph_fail(&in->error, PH_BAD_INPUT, "%s is over 1 MiB, too large for a plan",
                       input->name);
    json_t *defaults = json_object();
    as_choose_seed(defaults);
    char *text = as_allocate(input->size, 1);
    ph_status status = ph_input_read(input, text, 0, input->size, &in->error);
    if (status == PH_OK)
        status = as_read_yaml_plan(&in->record, (as_plan_text){input->name, text, input->size},
                                   defaults, in->arguments.options, &in->error);
    free(text);
    json_decref(defaults);
    return status;
}

static ph_status run(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    if (arguments->operand_count != 1)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "expected one plan. `assay init` writes one.");
    if (json_object_size(arguments->parameters) + json_object_size(arguments->sweep) > 0)
        return ph_fail(&in->error, PH_BAD_ARGUMENT, "declare parameters and sweeps in the plan");
    as_plan flags;
    PH_TRY(as_plan_read(&flags, arguments->options, &in->error));
    PH_TRY(as_spare_from_exports(in, arguments->operands[0], 0));
    ph_input input;
    PH_TRY(ph_input_open(&input, arguments->operands[0], &in->error));
    const ph_status status = read_plan(in, &input);
    ph_input_close(&input);
    PH_TRY(status);
    PH_TRY(as_spare_case_files(in));
    return as_perform(in);
}

const as_command as_run_command = {
    "run",
    "PLAN.yaml",
    "Run a plan, and decide each of its cases. Options override the plan's.",
    "plan.yaml --export-html report.html",
    AS_WHEN_RUNNING,
    run,
};
