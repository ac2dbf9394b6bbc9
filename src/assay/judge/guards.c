#include "assay/judge/guards.h"

#include "assay/judge/claim.h"
#include "assay/judge/figures.h"
#include "assay/judge/thresholds.h"
#include "base/integer.h"

#include <math.h>
#include <string.h>

/* Where wall time is only a guard, it objects to nothing that a user would not notice. */
#define LEAST_GUARDED_SECONDS 0.01
/* A typical run that is this much slower must be shown harmless, and not just be uncertain. */
#define LEAST_SUSPECTED_SECONDS 0.25

/* A harness divides a few stray allocations among its iterations, which gives small fractions. */
#define LEAST_BYTES 8
#define LEAST_ALLOCATIONS 0.5
/* A percentile rests on few requests, so the machine's own hiccups move it by milliseconds. */
#define LEAST_TAIL_SECONDS 0.002
#define LEAST_SUSPECTED_TAIL_SECONDS 0.02

static const as_threshold SUSPECTED = {.fraction = 0.1};

as_answer as_ask_if_slower(const as_case *c, as_threshold *allowed)
{
    const double work = as_work_in_run(c);
    const as_threshold usual = {AS_DEFAULT_TOLERANCE, LEAST_GUARDED_SECONDS / work, false};
    *allowed = c->plan.allow_slowdown.is_given ? c->plan.allow_slowdown : usual;
    return as_ask_guard(c, as_case_find_metric(c, as_plan_cost_metric(&c->plan)), *allowed,
                        (as_threshold){.amount = LEAST_SUSPECTED_SECONDS / work});
}

as_finding as_judge_end_to_end(const as_case *c)
{
    as_threshold allowed;
    const as_answer exceeds = as_guards_end_to_end(c) ? as_ask_if_slower(c, &allowed) : AS_NO;
    if (exceeds == AS_NO)
        return as_no_objection();
    const size_t cost = as_case_find_metric(c, as_plan_cost_metric(&c->plan));
    if (exceeds == AS_UNSURE)
        return as_undecided(c, cost, AS_RISE, allowed);
    return as_allow_for_baseline_faults(
        as_find(AS_REJECT, AS_SETTLED, "slower end to end, whatever %s does: %s. %s",
                as_plan_metric(&c->plan), as_describe_change(c, cost).text,
                allowed.is_given ? "That is beyond --allow-slowdown"
                                 : "--allow-slowdown can permit that"),
        c, c->metrics[cost].name);
}

/* A quality that the user named could be an error or an accuracy, and a size could fall because the
 * output was cut short. So a fall counts too, unless it is declared to be a gain. */
static bool may_fall(const as_case *c, const as_metric *metric)
{
    const bool is_users = metric->is_stated || as_plan_extracts(&c->plan, metric->name);
    return as_list_has(c->plan.lower_is_better, metric->name) ||
           (!is_users && metric->sense == AS_LOWER_IS_BETTER);
}

static as_finding judge_one_quality(const as_case *c, size_t index, as_threshold tolerance)
{
    const as_metric *metric = &c->metrics[index];
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (as_fewest_samples(&x) == 0)
        return as_find_lacking(c, metric->name);
    const as_finding loss = as_judge_loss(c, index, tolerance);
    if (loss.decision != AS_ACCEPT || as_is_higher_better(metric) || may_fall(c, metric))
        return loss;
    const as_answer falls = as_ask(c, index, AS_FALL, tolerance, AS_YES);
    if (falls == AS_UNSURE)
        return as_undecided(c, index, AS_FALL, tolerance);
    return falls == AS_NO ? loss
                          : as_find(AS_REJECT, AS_SETTLED,
                                    "%s, beyond its tolerance. If that is a gain, say so with "
                                    "--lower-is-better",
                                    as_describe_change(c, index).text);
}

as_finding as_judge_quality(const as_case *c)
{
    as_finding worst = as_no_objection();
    for (size_t i = 0; i < c->metric_count; i++) {
        as_threshold tolerance;
        if (as_plan_quality(&c->plan, c->metrics[i].name, &tolerance))
            worst = as_worse_finding(worst, judge_one_quality(c, i, tolerance));
    }
    return worst;
}

/* A metric that the plan judges by a rule of its own needs no default guard. */
static bool has_own_rule(const as_case *c, const char *name)
{
    as_threshold tolerance;
    return strcmp(name, as_plan_metric(&c->plan)) == 0 ||
           as_plan_quality(&c->plan, name, &tolerance);
}

static as_finding guard(const as_case *c, size_t index, as_threshold allowed,
                        as_threshold suspected, const char *subject)
{
    const as_metric *metric = &c->metrics[index];
    const as_answer exceeds = as_ask_guard(c, index, allowed, suspected);
    if (exceeds == AS_UNSURE)
        return as_undecided(c, index, as_worsening(metric), allowed);
    if (exceeds == AS_NO)
        return as_no_objection();
    return as_find(AS_REJECT, AS_SETTLED, "%s: %s. --quality %.40s=TOLERANCE can permit that",
                   subject, as_describe_change(c, index).text, metric->name);
}

/* Errors are often rare, so even one more than the baseline's is a reason to go on measuring. */
static as_finding guard_errors(const as_case *c, size_t index)
{
    const as_threshold none = {0};
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    const as_finding finding = guard(c, index, none, none, "more errors");
    if (finding.decision == AS_REJECT || !(x.mean[AS_CANDIDATE] > x.mean[AS_BASELINE]))
        return finding;
    return as_needs_pairs(
        as_find(AS_UNPROVEN, AS_OPEN,
                "%s, and errors could explain a gain. --quality %.40s=TOLERANCE can permit some",
                as_describe_change(c, index).text, c->metrics[index].name),
        c, index, AS_RISE, none);
}

static as_finding guard_cost(const as_case *c, size_t index)
{
    const as_metric *metric = &c->metrics[index];
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (x.count[AS_BASELINE] > 0 && x.count[AS_CANDIDATE] == 0)
        return as_find_lacking(c, metric->name);
    if (metric->cost == AS_ERROR_COST && x.count[AS_BASELINE] == 0 && x.mean[AS_CANDIDATE] > 0)
        return as_find(AS_UNPROVEN, AS_SETTLED, "only the candidate reports %.40s", metric->name);
    if (metric->cost == AS_ERROR_COST)
        return guard_errors(c, index);
    as_threshold allowed = {fmax(AS_DEFAULT_TOLERANCE, c->plan.allow_growth.fraction), 0, false};
    if (metric->cost == AS_ALLOCATION_COST)
        allowed.amount = LEAST_ALLOCATIONS;
    else if (strcmp(metric->unit, AS_BYTES) == 0)
        allowed.amount = fmax(LEAST_BYTES, c->plan.allow_growth.amount);
    return guard(c, index, allowed, SUSPECTED, "a cost grows");
}

/* A rate, a percentile or a benchmark's time can worsen while the judged figure does not. IPC is no
 * speed: doing less work can lower it. */
static bool is_reported_speed(const as_case *c, const as_metric *metric)
{
    const bool is_reported =
        as_is_imported(c) || c->plan.suite || as_plan_extracts(&c->plan, metric->name);
    return is_reported && !strstr(metric->name, "IPC") &&
           (as_is_higher_better(metric) || metric->cost == AS_TAIL_COST ||
            strcmp(metric->name, "time/op") == 0 || strcmp(metric->name, "real_time") == 0);
}

static as_finding guard_speed(const as_case *c, size_t index)
{
    /* An allowance in seconds says nothing that could be held against a rate. */
    const as_threshold given = c->plan.allow_slowdown;
    if (as_plan_claims_memory(&c->plan) || given.amount + c->plan.tolerance.amount > 0)
        return as_no_objection();
    const as_threshold allowed = {
        given.is_given ? given.fraction : fmax(AS_DEFAULT_TOLERANCE, c->plan.tolerance.fraction), 0,
        false};
    return guard(c, index, allowed, SUSPECTED,
                 as_is_higher_better(&c->metrics[index]) ? "a rate falls" : "a time grows");
}

/* It may be the size of the work or its quality. An extract needs no such guard, because it is part
 * of the output that is compared. */
static as_finding guard_unknown(const as_case *c, size_t index)
{
    const char *name = c->metrics[index].name;
    const as_threshold doubling = {.fraction = 1};
    const as_threshold halving = {.fraction = 0.5};
    if (as_plan_extracts(&c->plan, name) ||
        (as_ask(c, index, AS_RISE, doubling, AS_YES) != AS_YES &&
         as_ask(c, index, AS_FALL, halving, AS_YES) != AS_YES))
        return as_no_objection();
    return as_find(AS_UNPROVEN, AS_SETTLED,
                   "%s, and nothing says whether that is harmless. Add --higher-is-better or "
                   "--lower-is-better "
                   "for it if it is a gain, or --quality %.40s=TOLERANCE",
                   as_describe_change(c, index).text, name);
}

static as_finding guard_reported(const as_case *c, size_t index)
{
    const as_metric *metric = &c->metrics[index];
    const bool is_work = c->plan.work && strcmp(metric->name, c->plan.work) == 0;
    if (has_own_rule(c, metric->name) || is_work || strcmp(metric->name, AS_MEMORY) == 0)
        return as_no_objection();
    if (is_reported_speed(c, metric))
        return guard_speed(c, index);
    if (metric->sense == AS_UNKNOWN_SENSE)
        return guard_unknown(c, index);
    /* More workers are expected to allocate more. */
    const bool may_grow = metric->cost != AS_ERROR_COST && as_plan_scales(&c->plan);
    const bool is_cost =
        metric->cost != AS_NO_COST || as_list_has(c->plan.lower_is_better, metric->name);
    return is_cost && !may_grow ? guard_cost(c, index) : as_no_objection();
}

as_finding as_judge_known_costs(const as_case *c)
{
    as_finding worst = as_no_objection();
    for (size_t i = 0; i < c->metric_count; i++)
        worst = as_worse_finding(worst, guard_reported(c, i));
    return worst;
}

as_finding as_judge_tail_latency(const as_case *c)
{
    const as_plan *plan = &c->plan;
    if (!as_plan_is_service(plan) || plan->claim != AS_CLAIM_NO_REGRESSION ||
        plan->service.target.seconds > 0 || c->has_first_defaults)
        return as_no_objection();
    /* A round with too few replies for a p99 has its slowest reply in that place. */
    const as_comparison p99 =
        as_case_compare(c, as_case_find_metric(c, AS_LATENCY "-p99"), AS_ALPHA);
    const char *const names[] = {as_can_decide(c, &p99) ? AS_LATENCY "-p99" : AS_SLOWEST_REPLY,
                                 AS_LATENCY "-p90"};
    const bool tolerates_latency =
        strncmp(as_plan_metric(plan), AS_LATENCY, strlen(AS_LATENCY)) == 0;
    as_threshold allowed = tolerates_latency ? as_tolerance(c, AS_LATENCY) : plan->allow_slowdown;
    allowed = (as_threshold){fmax(allowed.fraction, AS_DEFAULT_TOLERANCE),
                             fmax(allowed.amount, LEAST_TAIL_SECONDS), false};
    const as_threshold suspected = {SUSPECTED.fraction, LEAST_SUSPECTED_TAIL_SECONDS, false};
    as_finding worst = as_no_objection();
    for (size_t i = 0; i < PH_LENGTH(names); i++) {
        const size_t index = as_case_find_metric(c, names[i]);
        if (index != AS_NO_METRIC && !has_own_rule(c, names[i]))
            worst = as_worse_finding(worst,
                                     guard(c, index, allowed, suspected, "the tail latency grows"));
    }
    return as_allow_for_baseline_faults(worst, c, AS_LATENCY);
}
