#include "assay/judge/claim.h"

#include "assay/judge/figures.h"
#include "assay/judge/required.h"
#include "assay/judge/service.h"
#include "assay/judge/thresholds.h"

#include <string.h>

static as_finding judge_gain(const as_case *c, size_t index, as_threshold margin)
{
    const as_metric *metric = &c->metrics[index];
    const as_phrase limit = as_describe_threshold(margin, metric->unit, "and");
    const as_answer gains = as_ask(c, index, as_improvement(metric), margin, AS_NO);
    if (gains == AS_UNSURE)
        return as_undecided(c, index, as_improvement(metric), margin);
    const as_clause change = as_describe_change(c, index);
    if (gains == AS_YES)
        return as_find(AS_ACCEPT, AS_SETTLED, "%s by more than the margin of %s: %s",
                       as_is_time(metric) ? "faster" : "better", limit.text, change.text);
    if (as_ask(c, index, as_worsening(metric), margin, AS_YES) == AS_YES)
        return as_find(AS_REJECT, AS_SETTLED, "%s: %s", as_is_time(metric) ? "slower" : "worse",
                       change.text);
    return as_find(AS_REJECT, AS_SETTLED, "no gain above the margin of %s: %s", limit.text,
                   change.text);
}

as_finding as_judge_loss(const as_case *c, size_t metric, as_threshold tolerance)
{
    const as_metric *m = &c->metrics[metric];
    const as_answer loses = as_ask(c, metric, as_worsening(m), tolerance, AS_YES);
    if (loses == AS_UNSURE)
        return as_undecided(c, metric, as_worsening(m), tolerance);
    return as_find(loses == AS_YES ? AS_REJECT : AS_ACCEPT, AS_SETTLED,
                   "%s%s by more than the tolerance of %s: %s", loses == AS_YES ? "" : "not ",
                   as_is_time(m) ? "slower" : "worse",
                   as_describe_threshold(tolerance, m->unit, "or").text,
                   as_describe_change(c, metric).text);
}

static as_finding with_longer_timeout(as_finding finding, const as_case *c)
{
    return c->plan.timeout > 0 ? as_with_option(finding, "timeout", "%g", 10 * c->plan.timeout)
                               : finding;
}

as_finding as_allow_for_baseline_faults(as_finding finding, const as_case *c, const char *metric)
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

as_finding as_find_lacking(const as_case *c, const char *metric)
{
    const as_comparison x = as_case_compare(c, as_case_find_metric(c, metric), AS_ALPHA);
    const as_tally baseline = as_tally_arm(&c->arms[AS_BASELINE]);
    if (baseline.runs > 0 && baseline.with_outcome[AS_COMPLETED] == 0) {
        const as_finding finding =
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the baseline never completed (it %s), so it has no %s to "
                    "compare with",
                    as_describe_run(baseline.first_trouble).text, metric);
        if (baseline.short_of_resources > 0)
            return as_with_option(finding, "claim", "memory");
        return baseline.with_outcome[AS_TIMED_OUT] > 0
                   ? with_longer_timeout(finding, c)
                   : as_with_advice(finding, "Repair the baseline");
    }
    return as_with_source_of(as_find(AS_UNPROVEN, AS_SETTLED,
                                     "%s is missing: it was not measured for %s", metric,
                                     x.count[AS_BASELINE]    ? "the candidate"
                                     : x.count[AS_CANDIDATE] ? "the baseline"
                                                             : "either arm"),
                             c, metric);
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

/* The direction makes no difference to a gate that the metric passes both ways. */
static as_finding ask_for_direction(as_finding if_lower_is_better, const as_case *c, size_t index,
                                    as_threshold threshold)
{
    const char *name = c->metrics[index].name;
    if (c->plan.claim == AS_CLAIM_NO_REGRESSION && if_lower_is_better.decision == AS_ACCEPT &&
        as_ask(c, index, AS_FALL, threshold, AS_UNSURE) == AS_NO)
        return if_lower_is_better;
    const as_finding finding =
        as_find(AS_UNPROVEN, if_lower_is_better.firmness,
                "%s, but nothing says which way is better. Add --higher-is-better %.40s or "
                "--lower-is-better %.40s",
                as_describe_change(c, index).text, name, name);
    return as_with_advice(
        finding, "Add one of those two flags below, or to `assay report`, which needs no new run");
}

as_finding as_judge_time_claim(const as_case *c)
{
    const char *name = as_plan_metric(&c->plan);
    const size_t index = as_case_find_metric(c, name);
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (as_fewest_samples(&x) == 0)
        return as_find_lacking(c, name);
    const bool is_gate = c->plan.claim == AS_CLAIM_NO_REGRESSION;
    const as_threshold threshold = is_gate ? as_tolerance(c, name) : as_margin(c, name);
    if (threshold.amount > 0 && strcmp(c->metrics[index].unit, AS_SECONDS) != 0)
        return as_find(AS_COULD_NOT_RUN, AS_FINAL, "%s is not a time, so --%s must be a percentage",
                       name, is_gate ? "tolerance" : "margin");
    if (!is_gate && as_throughput_is_offered_rate(c))
        return needs_search(c);
    const as_finding finding = (is_gate ? as_judge_loss : judge_gain)(c, index, threshold);
    return c->metrics[index].sense == AS_UNKNOWN_SENSE
               ? ask_for_direction(finding, c, index, threshold)
               : as_allow_for_baseline_faults(finding, c, name);
}
