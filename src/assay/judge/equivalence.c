/* Were the arms measured alike, and does anything vouch for the candidate's work? */
#include "assay/judge/rules.h"
#include "base/integer.h"

#include <stdio.h>
#include <string.h>

static as_finding judge_setting(const as_case *c)
{
    const char *before = c->arms[AS_BASELINE].hardware;
    const char *after = c->arms[AS_CANDIDATE].hardware;
    if (before && after && strcmp(before, after) != 0)
        return as_find(AS_UNPROVEN, AS_SETTLED, "the arms ran on different machines (%s, and %s)",
                       before, after);
    if (!c->is_paired && !c->plan.same_conditions)
        return as_find(AS_UNPROVEN, AS_SETTLED,
                       "the arms were measured apart, so drift could explain any change. Run them "
                       "together, or attest equal conditions and results with --same-conditions");
    return as_no_objection();
}

static as_finding require_same(const char *const texts[AS_ARM_COUNT], const char *subject)
{
    if (!texts[AS_BASELINE] || strcmp(texts[AS_BASELINE], texts[AS_CANDIDATE]) == 0)
        return as_no_objection();
    char advice[80];
    snprintf(advice, sizeof advice, "Give both arms the same %s", subject);
    return as_with_advice(as_find(AS_UNPROVEN, AS_SETTLED,
                                  "the arms are not equivalent, as they differ in their %s "
                                  "(%.200s, and %.200s)",
                                  subject, texts[AS_BASELINE], texts[AS_CANDIDATE]),
                          advice);
}

as_finding as_judge_contract(const as_plan *plan)
{
    return as_join(require_same(plan->security, "security settings"),
                   require_same(plan->accepted_output, "accepted output"));
}

static as_finding judge_hardware(const as_plan *plan)
{
    if (plan->hardware == AS_REAL_HARDWARE)
        return as_no_objection();
    return as_with_advice(as_find(AS_UNPROVEN, AS_SETTLED,
                                  "the figures are from %s hardware, and show nothing of a real "
                                  "device's speed or power",
                                  AS_HARDWARE_NAMES[plan->hardware]),
                          "Measure it on a real device");
}

/* Work that goes on in the background is killed, and is in no timing. */
static bool may_hide_work(const as_case *c)
{
    return c->arms[AS_CANDIDATE].untidy_runs > 0 && c->arms[AS_BASELINE].untidy_runs == 0 &&
           !c->plan.check && !c->plan.output_files && !as_plan_is_service(&c->plan);
}

static as_finding judge_vouching(const as_case *c)
{
    const bool is_vouched_for = as_plan_checks(&c->plan) || c->plan.ignore_output;
    if (c->plan.workload_grows && !is_vouched_for)
        return as_with_option(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the workload grows, so the outputs cannot be compared. Add --check, or waive "
                    "that with --ignore-output"),
            "check", "CMD");
    if (as_baseline_output_varies(c) && !is_vouched_for)
        return as_with_option(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the baseline's own output varies, so nothing shows that the "
                    "candidate's is right. Add --check or --ignore-lines, or waive "
                    "that with --ignore-output"),
            "check", "CMD");
    if (may_hide_work(c))
        return as_with_option(
            as_find(
                AS_UNPROVEN, AS_SETTLED,
                "only the candidate leaves processes running, so it may exit before its work is "
                "done. Make it wait for them, or show otherwise with --check or --output-file"),
            "check", "CMD");
    return as_no_objection();
}

/* What a program prints is the user's to interpret, and a figure that should rise is a rate. */
static bool is_total(const as_case *c, const char *name)
{
    const size_t metric = as_case_find_metric(c, name);
    return metric != AS_NO_METRIC && !as_is_higher_better(&c->metrics[metric]) &&
           !as_plan_extracts(&c->plan, name) && strcmp(name, AS_WALL_PER_WORK) != 0 &&
           strcmp(name, AS_OPERATION) != 0;
}

static bool work_moves(const as_case *c, as_direction direction)
{
    if (!c->plan.work)
        return direction == AS_RISE; /* With the workers. */
    const as_threshold noticeable = {.fraction = 0.01};
    const size_t work = as_case_find_metric(c, c->plan.work);
    return as_ask(c, work, direction, noticeable, AS_UNSURE) == AS_YES;
}

static as_finding judge_work(const as_case *c)
{
    const as_plan *plan = &c->plan;
    if (!plan->work && !plan->workload_grows)
        return as_no_objection();
    if (as_plan_claims_memory(plan))
        return work_moves(c, AS_FALL)
                   ? as_with_advice(as_find(AS_UNPROVEN, AS_SETTLED,
                                            "the candidate does less work (%s), which could "
                                            "explain any fall in memory",
                                            plan->work),
                                    "Give both arms the same work")
                   : as_no_objection();
    if (!is_total(c, as_plan_metric(plan)) || !(work_moves(c, AS_FALL) || work_moves(c, AS_RISE)))
        return as_no_objection();
    return as_with_option(as_find(AS_UNPROVEN, AS_SETTLED,
                                  "the arms do different amounts of work (%s), and %s is not per "
                                  "unit of it",
                                  plan->work ? plan->work : "it grows", as_plan_metric(plan)),
                          "metric", AS_WALL_PER_WORK);
}

as_finding as_judge_equivalence(const as_case *c)
{
    const as_finding obstacles[] = {
        judge_hardware(&c->plan),
        as_judge_contract(&c->plan),
        judge_setting(c),
        judge_vouching(c),
        judge_work(c),
        as_judge_generator(c),
        as_judge_resident(c),
        as_judge_required(c),
    };
    as_finding all = as_no_objection();
    for (size_t i = 0; i < PH_LENGTH(obstacles); i++)
        all = as_join(all, obstacles[i]);
    return all;
}
