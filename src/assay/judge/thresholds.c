#include "assay/judge/thresholds.h"

#include "assay/judge/figures.h"
#include "assay/judge/pool.h"
#include "assay/stats/distributions.h"

#include <math.h>
#include <string.h>

enum { MOST_SUGGESTED_PAIRS = 100000, TAIL_GUARDS = 2 };

/* Link order and memory layout alone move a program by about 1%, however many runs are taken. */
#define DEFAULT_MARGIN 0.01
#define LEAST_PROCESS_SECONDS 1e-3

/* An imported column of numbers, or a suite's benchmark, may be of any size and gets no floor. */
static as_threshold or_default(const as_case *c, as_threshold given, double fraction,
                               const char *metric)
{
    const bool is_process_time = !c->plan.suite && (c->is_paired || c->plan.command[AS_BASELINE]) &&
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
    return or_default(c, c->plan.tolerance, AS_DEFAULT_TOLERANCE, metric);
}

static size_t fewest_to_decide(const as_case *c)
{
    return as_case_design(c) == AS_SEQUENTIAL ? AS_FEWEST_SEQUENTIAL_PAIRS : AS_FEWEST_FIXED_PAIRS;
}

size_t as_fewest_samples(const as_comparison *comparison)
{
    return comparison->count[0] < comparison->count[1] ? comparison->count[0]
                                                       : comparison->count[1];
}

bool as_can_decide(const as_case *c, const as_comparison *comparison)
{
    return as_fewest_samples(comparison) >= fewest_to_decide(c);
}

bool as_guards_end_to_end(const as_case *c)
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

static double count_default_guards(const as_case *c)
{
    size_t count = as_plan_is_service(&c->plan) ? TAIL_GUARDS : 0;
    for (size_t i = 0; i < c->metric_count; i++)
        count += c->metrics[i].cost != AS_NO_COST;
    return (double)count;
}

/* Only one end of an interval can reject, so a two-sided level spends half of itself. The guards on
 * known costs and on tail latency share the other half, and so take no power from the claim. */
static double rejection_alpha(const as_case *c, size_t metric)
{
    const bool has_memory = !isnan(as_case_mean(c, AS_CANDIDATE, AS_MEMORY));
    const bool has_device = as_device_pool(c).metric != AS_NO_METRIC;
    const double tests = (double)(1 + json_array_size(c->plan.quality) + has_memory + has_device +
                                  as_guards_end_to_end(c));
    const bool is_claimed = strcmp(c->metrics[metric].name, as_plan_metric(&c->plan)) == 0;
    return as_selection_alpha(c) / (is_claimed ? tests : fmax(tests, count_default_guards(c)));
}

/* Correcting the whole test for the number of cases would hide a real regression among many. It is
 * enough that the case differs from no change at the corrected level: an unchanged suite is then
 * rejected no more often than one case would be. */
static as_answer confirm_over_cases(const as_case *c, size_t metric, as_direction direction,
                                    as_threshold threshold, as_answer answer)
{
    if (c->record_size < 2 || c->has_first_defaults)
        return answer;
    /* The arms of an unchanged case have one variance, and pooling it gives a sharper test. */
    const as_design design = !c->is_paired && answer == AS_YES ? AS_POOLED : as_case_design(c);
    const as_comparison strict =
        as_case_compare_as(c, metric, design, rejection_alpha(c, metric) / (double)c->record_size);
    const as_threshold bound = answer == AS_YES ? (as_threshold){0} : threshold;
    return as_exceeds(&strict, direction, bound) == answer ? answer : AS_UNSURE;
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
    const as_comparison corrected = as_case_compare(c, metric, rejection_alpha(c, metric));
    return as_exceeds(&corrected, direction, threshold) == answer
               ? confirm_over_cases(c, metric, direction, threshold, answer)
               : AS_UNSURE;
}

as_answer as_ask_guard(const as_case *c, size_t metric, as_threshold allowed,
                       as_threshold suspected)
{
    if (metric == AS_NO_METRIC)
        return AS_NO;
    const as_direction direction = as_worsening(&c->metrics[metric]);
    const as_answer answer = as_ask(c, metric, direction, allowed, AS_YES);
    if (answer != AS_UNSURE)
        return answer;
    const double old = as_case_spread(c, AS_BASELINE, metric).median;
    const double rise = as_case_spread(c, AS_CANDIDATE, metric).median - old;
    const double least = fmax(fmax(allowed.amount, suspected.amount),
                              fmax(allowed.fraction, suspected.fraction) * fabs(old));
    return (direction == AS_RISE ? rise : -rise) > least ? AS_UNSURE : AS_NO;
}

/* One standard error beyond the interval's reach decides about four times in five. */
size_t as_pairs_to_decide(const as_case *c, size_t metric, as_direction direction,
                          as_threshold threshold)
{
    const as_comparison x = as_case_compare(c, metric, AS_ALPHA);
    const double change = (direction == AS_RISE ? 1 : -1) * (x.mean[1] - x.mean[0]);
    const double distance = change - fmax(threshold.amount, threshold.fraction * fabs(x.mean[0]));
    const double errors = 1 + as_normal_critical(as_selection_alpha(c));
    const double needed = pow(errors * hypot(x.deviation[0], x.deviation[1]) / distance, 2);
    const double least = fmax(AS_FEWEST_SEQUENTIAL_PAIRS, 1.5 * (double)as_fewest_samples(&x));
    return (size_t)ceil(fmin(fmax(needed, least), MOST_SUGGESTED_PAIRS));
}

as_finding as_needs_pairs(as_finding finding, const as_case *c, size_t metric,
                          as_direction direction, as_threshold threshold)
{
    finding.remedy.pairs = as_pairs_to_decide(c, metric, direction, threshold);
    return finding;
}

as_finding as_undecided(const as_case *c, size_t metric, as_direction direction,
                        as_threshold threshold)
{
    const as_metric *m = &c->metrics[metric];
    const as_comparison x = as_case_compare(c, metric, as_selection_alpha(c));
    const double worst = as_change_in(&x, as_worsening(m)).fraction.high;
    const as_clause change = as_describe_change(c, metric);
    const char *loss = as_is_time(m) ? "slowdown" : "loss";
    as_finding finding;
    if (!as_can_decide(c, &x))
        finding = as_find(AS_UNPROVEN, AS_OPEN,
                          "%s, but a decision needs %zu samples of each arm, not %zu", change.text,
                          fewest_to_decide(c), as_fewest_samples(&x));
    else if (as_exceeds(&x, direction, threshold) != AS_UNSURE)
        finding = as_find(AS_UNPROVEN, AS_OPEN,
                          "%s, which is too close to call once the number of %s is allowed for",
                          change.text, c->record_size > 1 ? "cases" : "guards");
    else if (!isfinite(worst))
        finding = as_find(AS_UNPROVEN, AS_OPEN,
                          "%s, which is too close to call at this noise. No %s is excluded",
                          change.text, loss);
    else
        finding =
            as_find(AS_UNPROVEN, AS_OPEN,
                    "%s, which is too close to call at this noise. The largest %s that is not "
                    "excluded is %.1f%%",
                    change.text, loss, ceil(1000 * fmax(0, worst)) / 10);
    return as_needs_pairs(finding, c, metric, direction, threshold);
}
