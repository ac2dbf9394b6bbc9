#include "assay/judge/memory.h"

#include "assay/judge/failures.h"
#include "assay/judge/figures.h"
#include "assay/judge/guards.h"
#include "assay/judge/pool.h"
#include "assay/judge/thresholds.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Smaller changes are within what allocators and page sizes do by themselves. */
static const as_threshold NOTICEABLE = {0.05, 4 << 20, false};

static const as_threshold SUSPECTED = {0.1, 8 << 20, false};

/* A gain above LARGE_GAIN may cost this much memory, if that is also this share of the headroom. */
#define SLIGHT_BYTES 0x1p25
#define SLIGHT_SHARE 0.01
static const as_threshold LARGE_GAIN = {.fraction = 0.1};

const char *const AS_CLASS_NAMES[AS_CLASS_COUNT] = {
    "not applicable", "capacity-enabling", "boundary-protecting", "resource-reducing-only"};

static size_t cost_of(const as_case *c)
{
    return as_case_find_metric(c, as_plan_cost_metric(&c->plan));
}

static double required_headroom(const as_case *c, const as_pool *pool)
{
    return c->plan.min_headroom.fraction * pool->budget + c->plan.min_headroom.amount;
}

static bool breaches(const as_case *c, const as_pool *pool, as_arm_id arm)
{
    return c->plan.min_headroom.is_given && pool->headroom[arm] < required_headroom(c, pool);
}

static bool was_margin_declared_first(const as_case *c)
{
    return !c->is_edited && !json_object_get(c->amendments, "min-headroom");
}

/* The failures that make the difference must have a resource as their cause. */
static bool enables_capacity(const as_case *c)
{
    if (!as_candidate_is_more_reliable(c))
        return false;
    const as_tally old = as_tally_arm(&c->arms[AS_BASELINE]);
    const as_tally new = as_tally_arm(&c->arms[AS_CANDIDATE]);
    return as_binomial_interval(old.short_of_resources, old.runs, as_selection_alpha(c)).low >
           as_binomial_interval(new.troubled, new.runs, as_selection_alpha(c)).high;
}

as_class as_classify(const as_case *c)
{
    if (enables_capacity(c))
        return AS_CAPACITY_ENABLING;
    const as_pool pool = as_claimed_pool(c);
    if (as_ask(c, pool.metric, AS_FALL, NOTICEABLE, AS_UNSURE) != AS_YES)
        return AS_NOT_APPLICABLE;
    const bool protects = breaches(c, &pool, AS_BASELINE) && !breaches(c, &pool, AS_CANDIDATE) &&
                          was_margin_declared_first(c);
    return protects ? AS_BOUNDARY_PROTECTING : AS_RESOURCE_REDUCING;
}

static as_phrase describe_peaks(const as_case *c, const as_pool *pool)
{
    const as_comparison x = as_case_compare(c, pool->metric, AS_ALPHA);
    const as_figures figures = as_round_comparison(&c->metrics[pool->metric], &x);
    as_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "from %.30s to %.30s", figures.mean[AS_BASELINE].text,
             figures.mean[AS_CANDIDATE].text);
    return phrase;
}

/* Whether the growth is too slight to matter beside the gain. */
static as_answer is_outweighed(const as_case *c, const as_pool *pool)
{
    const size_t claimed = as_case_find_metric(c, as_plan_metric(&c->plan));
    const as_comparison x = as_case_compare(c, pool->metric, AS_ALPHA);
    const double growth = x.mean[AS_CANDIDATE] - x.mean[AS_BASELINE];
    if (c->has_first_defaults || c->plan.allow_growth.is_given || claimed == AS_NO_METRIC ||
        as_plan_claims_memory(&c->plan) || growth > SLIGHT_BYTES ||
        !(growth <= SLIGHT_SHARE * pool->headroom[AS_CANDIDATE]))
        return AS_NO;
    return as_ask(c, claimed, as_improvement(&c->metrics[claimed]), LARGE_GAIN, AS_UNSURE);
}

static as_finding guard_pool(const as_case *c, const as_pool *pool)
{
    if (breaches(c, pool, AS_CANDIDATE))
        return as_find(
            AS_REJECT, AS_SETTLED,
            "the candidate's %sheadroom is %s, under the %s that --min-headroom asks for",
            pool->prefix, as_show(pool->headroom[AS_CANDIDATE], AS_BYTES).text,
            as_show(required_headroom(c, pool), AS_BYTES).text);
    /* A baseline that gives up on memory, or falls back, is no measure of what the job needs. */
    const as_answer grows = as_ask_guard(c, pool->metric, NOTICEABLE, SUSPECTED);
    if (grows == AS_NO || enables_capacity(c))
        return as_no_objection();
    const as_threshold allowed = c->plan.allow_growth;
    const as_answer exceeds = grows == AS_YES ? as_ask(c, pool->metric, AS_RISE, allowed, AS_YES)
                                              : as_ask_guard(c, pool->metric, allowed, SUSPECTED);
    const as_answer is_excused = is_outweighed(c, pool);
    if (exceeds == AS_NO || is_excused == AS_YES)
        return as_no_objection();
    const as_phrase peaks = describe_peaks(c, pool);
    if (grows == AS_YES && exceeds == AS_YES && is_excused == AS_NO)
        return as_find(AS_REJECT, AS_SETTLED, "peak %smemory grows %s%s", pool->prefix, peaks.text,
                       allowed.is_given ? ", beyond --allow-growth"
                                        : ". --allow-growth can permit that");
    const char *question = is_excused == AS_UNSURE
                               ? "and no gain of over 10% is shown yet to make up for that"
                           : allowed.is_given ? "which is too close to --allow-growth to call"
                                              : "which may be noise";
    return as_needs_pairs(as_find(AS_UNPROVEN, AS_OPEN, "peak %smemory grows %s, %s", pool->prefix,
                                  peaks.text, question),
                          c, pool->metric, AS_RISE, allowed);
}

/* Each pool is guarded, so that moving memory from one to the other is no free gain. */
as_finding as_judge_memory_guards(const as_case *c)
{
    const as_pool host = as_host_pool(c);
    const as_pool device = as_device_pool(c);
    return as_worse_finding(guard_pool(c, &host), guard_pool(c, &device));
}

static as_finding find_unmeasured(const as_case *c, const char *prefix)
{
    if (*prefix && as_device_was_watched(c))
        return as_with_advice(as_find(AS_UNPROVEN, AS_SETTLED, "no run was seen to use a device"),
                              "Give the commands a workload that runs on the device");
    const as_finding finding =
        as_find(AS_UNPROVEN, AS_SETTLED, "%smemory is missing: it was not measured", prefix);
    return *prefix ? as_with_advice(finding, "Use a machine where NVML can see the device")
                   : finding;
}

static as_finding judge_no_class(const as_case *c, const as_pool *pool)
{
    const as_tally old = as_tally_arm(&c->arms[AS_BASELINE]);
    if (old.troubled > 0 && old.short_of_resources == 0 && old.with_outcome[AS_COMPLETED] == 0)
        return as_with_option(as_find(AS_UNPROVEN, AS_SETTLED,
                                      "the baseline %s, with no sign that a resource was the cause",
                                      as_describe_run(old.first_trouble).text),
                              "allocator-pressure", "REGEX");
    if (old.short_of_resources > 0) {
        as_finding finding =
            as_find(AS_UNPROVEN, AS_OPEN,
                    "the baseline ran short in %zu of %zu runs, which is too few to "
                    "show that the candidate is reliably better",
                    old.short_of_resources, old.runs);
        finding.remedy.pairs = old.runs < AS_RELIABLE_RUNS ? AS_RELIABLE_RUNS : 4 * old.runs;
        return finding;
    }
    if (pool->metric == AS_NO_METRIC)
        return find_unmeasured(c, pool->prefix);
    if (as_ask(c, pool->metric, AS_FALL, NOTICEABLE, AS_NO) == AS_NO)
        return as_find(AS_REJECT, AS_SETTLED,
                       "peak %smemory does not fall by both 5%% and 4 MiB: it goes %s",
                       pool->prefix, describe_peaks(c, pool).text);
    return as_needs_pairs(
        as_find(AS_UNPROVEN, AS_OPEN,
                "peak %smemory goes %s, which is not yet a clear fall of 5%% and 4 MiB",
                pool->prefix, describe_peaks(c, pool).text),
        c, pool->metric, AS_FALL, NOTICEABLE);
}

static as_shown slowdown_of(const as_case *timed)
{
    const as_comparison x = as_case_compare(timed, cost_of(timed), AS_ALPHA);
    as_shown shown = as_round_comparison(&timed->metrics[cost_of(timed)], &x).percent;
    memmove(shown.text, shown.text + (*shown.text == '+'), sizeof shown.text - 1);
    return shown;
}

/* The smallest whole percentage that the slowdown is shown to stay within. */
static double sufficient_allowance(const as_case *timed)
{
    const as_comparison x = as_case_compare(timed, cost_of(timed), as_selection_alpha(timed));
    return floor(100 * (x.ratio.high - 1)) + 1;
}

static bool shows_slowdown(const as_case *timed)
{
    return timed && as_ask(timed, cost_of(timed), AS_RISE,
                           as_margin(timed, as_plan_cost_metric(&timed->plan)), AS_YES) == AS_YES;
}

/* For a candidate that is not shown to be slower. */
static as_finding judge_lack_of_slowdown(const as_case *timed, const char *gain)
{
    const as_comparison x =
        timed ? as_case_compare(timed, cost_of(timed), AS_ALPHA) : (as_comparison){0};
    if (!timed || !as_can_decide(timed, &x))
        return as_find(AS_ACCEPT, AS_SETTLED,
                       "%s. Any slowdown is not measured, as too few runs of both arms have a time",
                       gain);
    as_threshold allowed;
    if (as_ask_if_slower(timed, &allowed) != AS_NO)
        return as_undecided(timed, cost_of(timed), AS_RISE, allowed);
    return as_find(AS_ACCEPT, AS_SETTLED, "%s, and no slowdown is shown", gain);
}

/* `gain` says what the slowdown pays for. */
static as_finding judge_price(const as_case *timed, const char *gain)
{
    if (!shows_slowdown(timed))
        return judge_lack_of_slowdown(timed, gain);
    const as_threshold allowed = timed->plan.allow_slowdown;
    const as_shown slowdown = slowdown_of(timed);
    if (!allowed.is_given)
        return as_with_option(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "%s, but it is %s slower, and no --allow-slowdown says whether "
                    "that is worth it",
                    gain, slowdown.text),
            "allow-slowdown", "%.0f%%", sufficient_allowance(timed));
    const size_t wall = cost_of(timed);
    const as_phrase limit = as_describe_threshold(allowed, AS_SECONDS, "or");
    const as_answer exceeds = as_ask(timed, wall, AS_RISE, allowed, AS_YES);
    if (exceeds == AS_UNSURE)
        return as_needs_pairs(
            as_find(AS_UNPROVEN, AS_OPEN,
                    "%s, but it is %s slower, too close to the allowed %s to call", gain,
                    slowdown.text, limit.text),
            timed, wall, AS_RISE, allowed);
    return as_find(exceeds == AS_YES ? AS_REJECT : AS_ACCEPT, AS_SETTLED,
                   "%s, and it is %s slower, %s the allowed %s", gain, slowdown.text,
                   exceeds == AS_YES ? "beyond" : "within", limit.text);
}

/* The metric that --benefit names. Using less memory cannot be its own benefit. */
static size_t find_benefit(const as_case *c)
{
    const char *name = c->plan.benefit;
    const size_t index =
        name && !strstr(name, AS_MEMORY) ? as_case_find_metric(c, name) : AS_NO_METRIC;
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    return as_fewest_samples(&x) > 0 && c->metrics[index].sense != AS_UNKNOWN_SENSE ? index
                                                                                    : AS_NO_METRIC;
}

static as_finding judge_reduction(const as_case *c, const as_pool *pool, const as_case *timed)
{
    const as_phrase peaks = describe_peaks(c, pool);
    if (shows_slowdown(timed))
        return as_find(
            AS_REJECT, AS_SETTLED,
            "peak %smemory falls %s, but that enables nothing that was shown, and it is %s slower",
            pool->prefix, peaks.text, slowdown_of(timed).text);
    char gain[640];
    const int length =
        snprintf(gain, sizeof gain, "peak %smemory falls %s", pool->prefix, peaks.text);
    const size_t benefit = find_benefit(c);
    if (benefit == AS_NO_METRIC)
        return as_with_advice(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "%s, but no gain in capacity or %sheadroom is shown, and %s", gain,
                    was_margin_declared_first(c) ? "" : "predeclared ",
                    as_is_stated(c->plan.benefit) ? "the --benefit is stated, not measured"
                                                  : "no --benefit is named"),
            "Show what the memory buys: add --memory-limit with --min-headroom or --sweep, or give "
            "--benefit the name of another metric that improves");
    const as_metric *metric = &c->metrics[benefit];
    const as_threshold margin = as_margin(c, metric->name);
    const as_answer improves = as_ask(c, benefit, as_improvement(metric), margin, AS_UNSURE);
    if (improves == AS_UNSURE)
        return as_undecided(c, benefit, as_improvement(metric), margin);
    snprintf(gain + length, sizeof gain - (size_t)length, ", %s: %s",
             improves == AS_YES ? "with a measured benefit" : "but the benefit does not show",
             as_describe_change(c, benefit).text);
    return improves == AS_YES ? judge_lack_of_slowdown(timed, gain)
                              : as_find(AS_UNPROVEN, AS_SETTLED, "%s", gain);
}

as_finding as_judge_memory_claim(const as_case *c, const as_case *timed, as_class classification)
{
    const as_pool claimed = as_claimed_pool(c);
    const as_pool *pool = &claimed;
    /* Half of one budget says nothing about the whole, though a job that now fits still does. */
    if (as_has_unified_memory(c) && !as_device_was_watched(c) &&
        classification != AS_CAPACITY_ENABLING)
        return find_unmeasured(c, "device ");
    if (classification == AS_NOT_APPLICABLE)
        return judge_no_class(c, pool);
    if (c->plan.implausible)
        return as_with_option(
            as_with_advice(
                as_find(AS_UNPROVEN, AS_SETTLED,
                        "the workload is declared implausible, so it supports no memory claim"),
                "Give the commands a workload that users run"),
            "plausible", "TEXT");
    if (classification == AS_RESOURCE_REDUCING)
        return judge_reduction(c, pool, timed);
    char gain[256];
    const as_tally old = as_tally_arm(&c->arms[AS_BASELINE]);
    const as_tally new = as_tally_arm(&c->arms[AS_CANDIDATE]);
    if (classification == AS_CAPACITY_ENABLING)
        snprintf(
            gain, sizeof gain,
            "the candidate completes %zu of %zu runs cleanly, and the baseline %zu of %zu (it %s)",
            new.runs - new.troubled, new.runs, old.runs - old.troubled, old.runs,
            as_describe_run(old.first_trouble).text);
    else
        snprintf(gain, sizeof gain,
                 "%sheadroom rises from %s to %s, which restores the declared %s", pool->prefix,
                 as_show(pool->headroom[AS_BASELINE], AS_BYTES).text,
                 as_show(pool->headroom[AS_CANDIDATE], AS_BYTES).text,
                 as_show(required_headroom(c, pool), AS_BYTES).text);
    return judge_price(timed, gain);
}
