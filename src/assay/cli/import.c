#include "assay/import/import.h"
#include "assay/cli/command.h"

#include <unistd.h>

static ph_status read_operand(as_invocation *in, as_side *side, const char *operand)
{
    const bool is_file = access(operand, F_OK) == 0;
    if (!is_file && as_is_stated_sample(operand))
        return as_import_stated(side, operand, &in->error);
    if (!is_file && as_is_bare_number(operand))
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "\"%s\" is not a file, and a bare number needs a unit, such as %sms",
                       operand, operand);
    PH_TRY(as_spare_from_exports(in, operand, AS_EXPORT_JSON));
    return as_import_path(side, operand, 0, &in->error);
}

static ph_status read_sides(as_invocation *in, as_side sides[AS_ARM_COUNT])
{
    const as_arguments *arguments = &in->arguments;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const bool is_candidate = arguments->has_separator && i >= arguments->before_separator;
        PH_TRY(read_operand(in, &sides[is_candidate ? AS_CANDIDATE : AS_BASELINE],
                            arguments->operands[i]));
    }
    return as_import_cases(&in->record, sides, arguments->options, &in->error);
}

static ph_status import(as_invocation *in)
{
    const as_arguments *arguments = &in->arguments;
    const size_t before = arguments->before_separator;
    if (arguments->has_separator ? before == 0 || before == arguments->operand_count
                                 : arguments->operand_count != 1)
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "expected BASELINE_FILES -- CANDIDATE_FILES, or one file with both arms");
    as_plan plan;
    PH_TRY(as_plan_read(&plan, arguments->options, &in->error));
    as_side sides[AS_ARM_COUNT] = {{.plan = &plan, .has_both_arms = !arguments->has_separator},
                                   {.plan = &plan}};
    const ph_status status = read_sides(in, sides);
    as_side_free(&sides[AS_BASELINE]);
    as_side_free(&sides[AS_CANDIDATE]);
    return status;
}

const as_command as_import_command = {
    "import",
    "BASELINE_FILES -- CANDIDATE_FILES",
    "Judge results from a benchmark harness, hyperfine, perf, time -v or a table.",
    "old.json -- new.json --same-conditions",
    AS_WHEN_IMPORTING,
    import,
};
