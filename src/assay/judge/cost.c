/* Claims about time or any other metric, and guards on quality. */
#include "assay/judge/pool.h"
#include "assay/judge/rules.h"
#include "assay/stats/distributions.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SUGGESTED_PAIRS = 100000 };

/* Link order and memory layout alone move a program by about 1%, however many runs are taken. */
#define DEFAULT_MARGIN 0.01
#define DEFAULT_TOLERANCE 0.05
#define LEAST_PROCESS_SECONDS 1e-3
/* Where wall time is only a guard, it objects to nothing that a user would not notice. */
#define LEAST_GUARDED_SECONDS 0.01
/* A typical run that is this much slower must be shown harmless, and not just be uncertain. */
#define LEAST_SUSPECTED_SECONDS 0.25

/* An imported column of numbers may be of anything, and gets no floor. */
static as_threshold or_default(const as_case *c, as_threshold given, double fraction,
                               const char *metric)
{
    const bool is_process_time = (c->is_paired || c->plan.command[AS_BASELINE]) &&
                                 (strcmp(metric, AS_WALL) == 0 || strcmp(metric, AS_CPU) == 0);
    return given.is_given
               ? given
               : (as_threshold){fraction, is_process_time ? LEAST_PROCESS_SECONDS : 0, false};
}

as_threshold as_margin(const as_case *c, const char *metric)
{
    return or_default(c, c->plan.margin, DEFAULT_MARGIN, metric);
}

as_threshold as_tolerance(const as_case *c, const char *metric)
{
    return or_default(c, c->plan.tolerance, DEFAULT_TOLERANCE, metric);
}

as_phrase as_describe_threshold(as_threshold threshold, const char *unit, const char *joint)
{
    as_phrase phrase;
    const as_shown amount = as_show(threshold.amount, unit);
    if (threshold.amount == 0)
        snprintf(phrase.text, sizeof phrase.text, "%.4g%%", 100 * threshold.fraction);
    else if (threshold.fraction == 0)
        snprintf(phrase.text, sizeof phrase.text, "%s", amount.text);
    else
        snprintf(phrase.text, sizeof phrase.text, "%.4g%% %.8s %.40s", 100 * threshold.fraction,
                 joint, amount.text);
    return phrase;
}

static size_t fewest_to_decide(const as_case *c)
{
    return as_case_design(c) == AS_SEQUENTIAL ? AS_FEWEST_SEQUENTIAL_PAIRS : AS_FEWEST_FIXED_PAIRS;
}

static size_t fewest_samples(const as_comparison *comparison)
{
    return comparison->count[0] < comparison->count[1] ? comparison->count[0]
                                                       : comparison->count[1];
}

bool as_can_decide(const as_case *c, const as_comparison *comparison)
{
    return fewest_samples(comparison) >= fewest_to_decide(c);
}

static bool guards_end_to_end(const as_case *c)
{
    const char *cost = as_plan_cost_metric(&c->plan);
    return strcmp(as_plan_metric(&c->plan), cost) != 0 &&
           as_case_find_metric(c, cost) != AS_NO_METRIC;
}

double as_selection_alpha(const as_case *c)
{
    return AS_ALPHA / fmax(1, (double)c->plan.candidates);
}

double as_work_in_run(const as_case *c)
{
    if (!c->plan.work)
        return c->plan.workload_grows ? as_plan_workers(&c->plan, AS_BASELINE) : 1;
    return as_case_compare(c, as_case_find_metric(c, c->plan.work), AS_ALPHA).mean[AS_BASELINE];
}

static double rejection_alpha(const as_case *c)
{
    const bool has_memory = as_case_find_metric(c, AS_MEMORY) != AS_NO_METRIC;
    const bool has_device = as_device_pool(c).metric != AS_NO_METRIC;
    return as_selection_alpha(c) / (double)(1 + json_array_size(c->plan.quality) + has_memory +
                                            has_device + guards_end_to_end(c));
}

as_answer as_ask(const as_case *c, size_t metric, as_direction direction, as_threshold threshold,
                 as_answer rejects_if)
{
    const as_comparison comparison = as_case_compare(c, metric, as_selection_alpha(c));
    if (!as_can_decide(c, &comparison))
        return AS_UNSURE;
    const as_answer answer = as_exceeds(&comparison, direction, threshold);
    if (answer != rejects_if || answer == AS_UNSURE)
        return answer;
    const as_comparison corrected = as_case_compare(c, metric, rejection_alpha(c));
    return as_exceeds(&corrected, direction, threshold);
}

/* One standard error beyond the interval's reach decides about four times in five. */
as_finding as_needs_pairs(as_finding finding, const as_case *c, size_t metric,
                          as_direction direction, as_threshold threshold)
{
    const as_comparison x = as_case_compare(c, metric, AS_ALPHA);
    const double change = (direction == AS_RISE ? 1 : -1) * (x.mean[1] - x.mean[0]);
    const double distance = change - fmax(threshold.amount, threshold.fraction * fabs(x.mean[0]));
    const double errors = 1 + as_normal_critical(as_selection_alpha(c));
    const double needed = pow(errors * hypot(x.deviation[0], x.deviation[1]) / distance, 2);
    const double least = fmax(AS_FEWEST_SEQUENTIAL_PAIRS, 1.5 * (double)fewest_samples(&x));
    finding.remedy.pairs = (size_t)ceil(fmin(fmax(needed, least), MOST_SUGGESTED_PAIRS));
    return finding;
}

typedef struct {
    char text[320];
} summary;

/* "wall changes by -4.607 s, -8.30% of the baseline's 55.507 s" */
static summary summarise(const as_metric *metric, const as_comparison *x)
{
    const double change = x->mean[AS_CANDIDATE] - x->mean[AS_BASELINE];
    summary s;
    snprintf(s.text, sizeof s.text, "%.40s changes by %s, %s of the baseline's %s", metric->name,
             as_show_change(change, metric->unit).text,
             as_show_percent_change(change / fabs(x->mean[AS_BASELINE])).text,
             as_show(x->mean[AS_BASELINE], metric->unit).text);
    return s;
}

static bool is_time(const as_metric *metric)
{
    return strcmp(metric->unit, AS_SECONDS) == 0 && !as_is_higher_better(metric);
}

static as_finding undecided(const as_case *c, size_t index, const as_comparison *x)
{
    const as_metric *metric = &c->metrics[index];
    if (!as_can_decide(c, x))
        return as_find(AS_UNPROVEN, AS_OPEN,
                       "%s, but a decision needs %zu samples of each arm and there are %zu, so no "
                       "slowdown is excluded",
                       summarise(metric, x).text, fewest_to_decide(c), fewest_samples(x));
    const as_comparison judged = as_case_compare(c, index, as_selection_alpha(c));
    const double worst = as_change_in(&judged, as_worsening(metric)).fraction.high;
    return as_find(AS_UNPROVEN, AS_OPEN,
                   "%s, which is too close to call at this noise. The largest %s that is not "
                   "excluded is %s",
                   summarise(metric, x).text, is_time(metric) ? "slowdown" : "loss",
                   as_show_percent(fmax(0, worst)).text);
}

static as_finding judge_gain(const as_case *c, size_t index, const as_comparison *x)
{
    const as_metric *metric = &c->metrics[index];
    const as_threshold margin = as_margin(c, metric->name);
    const as_phrase limit = as_describe_threshold(margin, metric->unit, "and");
    const as_answer gains = as_ask(c, index, as_improvement(metric), margin, AS_NO);
    if (gains == AS_UNSURE)
        return as_needs_pairs(undecided(c, index, x), c, index, as_improvement(metric), margin);
    if (gains == AS_YES)
        return as_find(AS_ACCEPT, AS_SETTLED, "%s by more than the margin of %s: %s",
                       is_time(metric) ? "faster" : "better", limit.text,
                       summarise(metric, x).text);
    if (as_ask(c, index, as_worsening(metric), margin, AS_YES) == AS_YES)
        return as_find(AS_REJECT, AS_SETTLED, "%s: %s", is_time(metric) ? "slower" : "worse",
                       summarise(metric, x).text);
    return as_find(AS_REJECT, AS_SETTLED, "no gain above the margin of %s: %s", limit.text,
                   summarise(metric, x).text);
}

static as_finding judge_loss(const as_case *c, size_t index, const as_comparison *x,
                             as_threshold tolerance)
{
    const as_metric *metric = &c->metrics[index];
    const as_answer loses = as_ask(c, index, as_worsening(metric), tolerance, AS_YES);
    if (loses == AS_UNSURE)
        return as_needs_pairs(undecided(c, index, x), c, index, as_worsening(metric), tolerance);
    return as_find(loses == AS_YES ? AS_REJECT : AS_ACCEPT, AS_SETTLED,
                   "%s%s by more than the tolerance of %s: %s", loses == AS_YES ? "" : "not ",
                   is_time(metric) ? "slower" : "worse",
                   as_describe_threshold(tolerance, metric->unit, "or").text,
                   summarise(metric, x).text);
}

static as_finding with_longer_timeout(as_finding finding, const as_case *c)
{
    return c->plan.timeout > 0 ? as_with_option(finding, "timeout", "%g", 10 * c->plan.timeout)
                               : finding;
}

/* Leaving out the baseline's slowest runs flatters it, so what remains cannot reject. */
static as_finding allow_for_timeouts(as_finding finding, const as_case *c, const char *metric)
{
    const as_tally baseline = as_tally_arm(&c->arms[AS_BASELINE]);
    if (finding.decision != AS_REJECT || baseline.with_outcome[AS_TIMED_OUT] == 0)
        return as_allow_for_losses(finding, c, metric);
    return with_longer_timeout(
        as_find(AS_UNPROVEN, AS_SETTLED,
                "the baseline timed out in %zu of %zu runs, so its mean is only a lower bound. "
                "The other pairs alone would say reject (%s)",
                baseline.with_outcome[AS_TIMED_OUT], baseline.runs, finding.reason),
        c);
}

static as_finding lacking(const as_case *c, const char *name, const as_comparison *x)
{
    const as_tally baseline = as_tally_arm(&c->arms[AS_BASELINE]);
    if (baseline.runs > 0 && baseline.with_outcome[AS_COMPLETED] == 0) {
        const as_finding finding =
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the baseline never completed (it %s), so it has no %s to "
                    "compare with",
                    as_describe_run(baseline.first_trouble).text, name);
        if (baseline.short_of_resources > 0)
            return as_with_option(finding, "claim", "memory");
        return baseline.with_outcome[AS_TIMED_OUT] > 0
                   ? with_longer_timeout(finding, c)
                   : as_with_advice(finding, "Repair the baseline");
    }
    return as_with_source_of(as_find(AS_UNPROVEN, AS_SETTLED,
                                     "%s is missing: it was not measured for %s", name,
                                     x->count[AS_BASELINE]    ? "the candidate"
                                     : x->count[AS_CANDIDATE] ? "the baseline"
                                                              : "either arm"),
                             c, name);
}

static as_finding needs_search(const as_case *c)
{
    const as_finding finding =
        as_with_option(as_find(AS_UNPROVEN, AS_SETTLED,
                               "both arms keep up, so their throughput is only the offered "
                               "rate, less the time to drain"),
                       "latency-target", "DURATION");
    return c->plan.metric ? as_with_option(finding, "metric", AS_SUSTAINED_RATE) : finding;
}

as_finding as_judge_time_claim(const as_case *c)
{
    const char *name = as_plan_metric(&c->plan);
    const size_t index = as_case_find_metric(c, name);
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (fewest_samples(&x) == 0)
        return lacking(c, name, &x);
    const bool is_gate = c->plan.claim == AS_CLAIM_NO_REGRESSION;
    const as_threshold threshold = is_gate ? as_tolerance(c, name) : as_margin(c, name);
    if (threshold.amount > 0 && strcmp(c->metrics[index].unit, AS_SECONDS) != 0)
        return as_find(AS_COULD_NOT_RUN, AS_FINAL, "%s is not a time, so --%s must be a percentage",
                       name, is_gate ? "tolerance" : "margin");
    if (!is_gate && as_throughput_is_offered_rate(c))
        return needs_search(c);
    return allow_for_timeouts(
        is_gate ? judge_loss(c, index, &x, threshold) : judge_gain(c, index, &x), c, name);
}

/* Medians, so that one stall in a few short runs holds up no decision. */
static bool looks_slower(const as_case *c, size_t cost, as_threshold allowed)
{
    const double old = as_case_spread(c, AS_BASELINE, cost).median;
    const double rise = as_case_spread(c, AS_CANDIDATE, cost).median - old;
    return rise > fmax(allowed.amount, allowed.fraction * old) &&
           rise * as_work_in_run(c) > LEAST_SUSPECTED_SECONDS;
}

as_finding as_judge_end_to_end(const as_case *c)
{
    if (!guards_end_to_end(c))
        return as_no_objection();
    const size_t cost = as_case_find_metric(c, as_plan_cost_metric(&c->plan));
    const as_threshold usual = {DEFAULT_TOLERANCE, LEAST_GUARDED_SECONDS / as_work_in_run(c),
                                false};
    const as_threshold allowed = c->plan.allow_slowdown.is_given ? c->plan.allow_slowdown : usual;
    const as_answer exceeds = as_ask(c, cost, AS_RISE, allowed, AS_YES);
    if (exceeds == AS_NO || (exceeds == AS_UNSURE && !looks_slower(c, cost, allowed)))
        return as_no_objection();
    const as_comparison x = as_case_compare(c, cost, AS_ALPHA);
    if (exceeds == AS_UNSURE)
        return as_needs_pairs(undecided(c, cost, &x), c, cost, AS_RISE, allowed);
    return allow_for_timeouts(
        as_find(AS_REJECT, AS_SETTLED, "slower end to end, whatever %s does: %s. %s",
                as_plan_metric(&c->plan), summarise(&c->metrics[cost], &x).text,
                allowed.is_given ? "That is beyond --allow-slowdown"
                                 : "--allow-slowdown can permit that"),
        c, c->metrics[cost].name);
}

/* A quality could be an error or an accuracy, so unless it is declared, a fall counts too. */
static as_finding judge_one_quality(const as_case *c, size_t index, as_threshold tolerance)
{
    const as_metric *metric = &c->metrics[index];
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (fewest_samples(&x) == 0)
        return lacking(c, metric->name, &x);
    const as_finding loss = judge_loss(c, index, &x, tolerance);
    if (loss.decision != AS_ACCEPT || as_is_higher_better(metric) ||
        as_list_has(c->plan.lower_is_better, metric->name))
        return loss;
    const as_answer falls = as_ask(c, index, AS_FALL, tolerance, AS_YES);
    if (falls == AS_UNSURE)
        return as_needs_pairs(undecided(c, index, &x), c, index, AS_FALL, tolerance);
    return falls == AS_NO ? loss
                          : as_find(AS_REJECT, AS_SETTLED,
                                    "%s, beyond its tolerance. If that is a gain, say so with "
                                    "--lower-is-better",
                                    summarise(metric, &x).text);
}

as_finding as_judge_quality(const as_case *c)
{
    as_finding worst = as_no_objection();
    for (size_t i = 0; i < c->metric_count; i++) {
        as_threshold tolerance;
        if (!as_plan_quality(&c->plan, c->metrics[i].name, &tolerance))
            continue;
        const as_finding finding = judge_one_quality(c, i, tolerance);
        if (as_worst_decision(worst.decision, finding.decision) != worst.decision)
            worst = finding;
    }
    return worst;
}
