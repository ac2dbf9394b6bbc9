#include "assay/judge/equivalence.h"

#include "assay/judge/service.h"
#include "assay/judge/thresholds.h"
#include "base/integer.h"

#include <stdio.h>
#include <string.h>

as_finding as_judge_attestation(const as_case *c)
{
    if (c->plan.same_conditions)
        return as_find(AS_ACCEPT, AS_SETTLED, "equal conditions and results were attested");
    return as_find(AS_UNPROVEN, AS_SETTLED,
                   "the arms were measured apart, so drift could explain any change. Run them "
                   "together, or attest equal conditions and results with --same-conditions");
}

static as_finding judge_setting(const as_case *c)
{
    const char *before = c->arms[AS_BASELINE].hardware;
    const char *after = c->arms[AS_CANDIDATE].hardware;
    if (before && after && strcmp(before, after) != 0)
        return as_find(AS_UNPROVEN, AS_SETTLED, "the arms ran on different machines (%s, and %s)",
                       before, after);
    return c->is_paired ? as_find(AS_ACCEPT, AS_SETTLED, "the arms ran in pairs on one machine")
                        : as_judge_attestation(c);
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

/* A harness repeats each benchmark until its time is up, so a slower one just runs less often. */
static as_finding judge_harness(const as_case *c)
{
    const char *harness = json_string_value(json_object_get(c->conditions, AS_SEEN_HARNESS));
    const char *metric = as_plan_metric(&c->plan);
    if (!harness || c->plan.work || as_plan_extracts(&c->plan, metric) ||
        strcmp(metric, AS_OPERATION) == 0)
        return as_no_objection();
    const as_finding finding = as_find(
        AS_UNPROVEN, AS_FINAL,
        "%.40s runs for a fixed time, however slow the code is, so the whole process's %.40s says "
        "nothing about speed. Judge the figures that it prints, with --suite or --extract",
        harness, metric);
    return as_with_option(finding, "suite", "%s", "");
}

as_finding as_judge_equivalence(const as_case *c)
{
    const as_finding setting = judge_setting(c);
    const as_finding obstacles[] = {
        judge_hardware(&c->plan),
        as_judge_contract(&c->plan),
        setting,
        judge_harness(c),
        judge_work(c),
        as_judge_generator(c),
    };
    as_finding all = as_no_objection();
    for (size_t i = 0; i < PH_LENGTH(obstacles); i++)
        all = as_join(all, obstacles[i]);
    return all.decision == AS_ACCEPT ? setting : all;
}
