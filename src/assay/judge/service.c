#include "assay/judge/service.h"

#include "assay/judge/thresholds.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"

#include <math.h>
#include <string.h>

/* One round in many may meet a hiccup of the machine. More than this share of them is a pattern. */
#define OCCASIONAL 0.25
/* Of the requests. Losing fewer hardly lightens the load. */
#define NOTABLE_LOSS 0.01

static as_finding describe_losses(const as_case *c, as_decision decision, as_firmness firmness,
                                  const char *consequence)
{
    return as_find(decision, firmness,
                   "the candidate rejects, fails or times out on %.4g%% of requests, and the "
                   "baseline on %.4g%%%s",
                   100 * as_case_mean(c, AS_CANDIDATE, AS_LOST_SHARE),
                   100 * as_case_mean(c, AS_BASELINE, AS_LOST_SHARE), consequence);
}

/* An error is quick and lightens the load, so losing more must be ruled out before any figure. */
as_finding as_judge_losses(const as_case *c)
{
    const double old = as_case_mean(c, AS_BASELINE, AS_LOST_SHARE);
    const double new = as_case_mean(c, AS_CANDIDATE, AS_LOST_SHARE);
    const as_threshold allowed = {.amount = c->plan.service.allow_errors};
    const size_t lost = as_case_find_metric(c, AS_LOST_SHARE);
    const as_firmness if_total =
        as_case_pairs(c) >= AS_FEWEST_FIXED_PAIRS && new == 1 ? AS_FINAL : AS_SETTLED;
    if (!as_plan_is_service(&c->plan))
        return as_no_objection();
    if (old == 1 && new == 1)
        return as_find(AS_COULD_NOT_RUN, if_total, "neither server ever gave a useful reply");
    /* A search has already held each arm to the allowance. */
    if (!(new > old + allowed.amount) || c->plan.service.target.seconds > 0)
        return as_no_objection();
    const bool is_blameless = as_case_mean(c, AS_CANDIDATE, AS_GENERATOR_BEHIND) == 0;
    if ((is_blameless || new == 1) &&
        ((old == 0 && allowed.amount == 0) || as_ask(c, lost, AS_RISE, allowed, AS_YES) == AS_YES))
        return describe_losses(c, AS_REJECT, if_total,
                               ". Fast errors never win, and --allow-errors can permit a few");
    if (as_judge_generator(c).decision != AS_ACCEPT)
        return as_judge_generator(c);
    return as_needs_pairs(describe_losses(c, AS_UNPROVEN, AS_OPEN, ", which could explain a gain"),
                          c, lost, AS_RISE, allowed);
}

as_finding as_judge_overload(const as_case *c)
{
    const double old = as_case_mean(c, AS_BASELINE, AS_OVERLOADED);
    const double new = as_case_mean(c, AS_CANDIDATE, AS_OVERLOADED);
    if (!as_plan_is_service(&c->plan) || !(new > OCCASIONAL) || c->plan.service.target.seconds > 0)
        return as_no_objection();
    const as_shown growth = as_show(as_case_mean(c, AS_CANDIDATE, AS_BACKLOG_GROWTH), "");
    if (old == 0 && new > 0.5 && as_case_pairs(c) >= AS_FEWEST_FIXED_PAIRS)
        return as_find(AS_REJECT, AS_SETTLED,
                       "the candidate does not sustain the rate, and the baseline does: its "
                       "backlog grows by %s requests a second",
                       growth.text);
    return as_with_option(
        as_find(AS_UNPROVEN, AS_SETTLED,
                "the candidate's backlog grows in %.0f%% of rounds, by %s requests a second on "
                "average, so a longer run would give other figures",
                100 * new, growth.text),
        "rate", "%.3g",
        0.8 * fmin(as_case_mean(c, AS_BASELINE, AS_THROUGHPUT),
                   as_case_mean(c, AS_CANDIDATE, AS_THROUGHPUT)));
}

static double fall_in(const as_case *c, const char *metric)
{
    return as_case_mean(c, AS_BASELINE, metric) - as_case_mean(c, AS_CANDIDATE, metric);
}

static bool is_latency(const char *metric)
{
    return strncmp(metric, AS_LATENCY, strlen(AS_LATENCY)) == 0;
}

static bool keeps_up(const as_case *c, as_arm_id arm)
{
    return as_case_mean(c, arm, AS_OVERLOADED) <= OCCASIONAL &&
           as_case_mean(c, arm, AS_LOST_SHARE) <= NOTABLE_LOSS;
}

bool as_throughput_is_offered_rate(const as_case *c)
{
    return c->plan.service.rate > 0 && strcmp(as_plan_metric(&c->plan), AS_THROUGHPUT) == 0 &&
           keeps_up(c, AS_BASELINE) && keeps_up(c, AS_CANDIDATE);
}

as_finding as_allow_for_losses(as_finding finding, const as_case *c, const char *metric)
{
    if (finding.decision != AS_REJECT || !is_latency(metric) ||
        !(fall_in(c, AS_LOST_SHARE) > fmax(NOTABLE_LOSS, c->plan.service.allow_errors)))
        return finding;
    return as_with_advice(
        as_find(AS_UNPROVEN, AS_SETTLED,
                "the baseline loses %.4g%% of requests, which its latency leaves out, and the "
                "candidate %.4g%%. The useful replies alone would say reject (%s)",
                100 * as_case_mean(c, AS_BASELINE, AS_LOST_SHARE),
                100 * as_case_mean(c, AS_CANDIDATE, AS_LOST_SHARE), finding.reason),
        "Use a load that the baseline serves whole, or judge the throughput with --allow-slowdown");
}

as_finding as_judge_served(const as_case *c, const as_case *own)
{
    const char *flaw = NULL;
    const bool is_search = c->plan.service.target.seconds > 0;
    if (as_case_mean(own, AS_CANDIDATE, AS_LOST_SHARE) >
        as_case_mean(c, AS_BASELINE, AS_LOST_SHARE) + c->plan.service.allow_errors)
        flaw = "the candidate loses more requests than the baseline";
    else if (as_case_mean(own, AS_CANDIDATE, AS_GENERATOR_BEHIND) > OCCASIONAL)
        flaw = "the generator fell behind its schedule";
    else if (!is_search && as_case_mean(own, AS_CANDIDATE, AS_OVERLOADED) > OCCASIONAL &&
             is_latency(as_plan_metric(&c->plan)))
        flaw = "the backlog grows, so a longer run would give another latency";
    return flaw ? as_find(AS_UNPROVEN, AS_SETTLED, "%s", flaw) : as_no_objection();
}

/* Latency runs from when a request was due, so the generator's lag is part of it. */
static bool lag_explains_change(const as_case *c)
{
    if (!is_latency(as_plan_metric(&c->plan)))
        return false;
    const double change = fall_in(c, AS_LATENCY);
    const size_t lag = as_case_find_metric(c, AS_GENERATOR_LAG);
    return fabs(change) >
               as_margin(c, AS_LATENCY).fraction * as_case_mean(c, AS_BASELINE, AS_LATENCY) &&
           as_ask(c, lag, change > 0 ? AS_FALL : AS_RISE,
                  (as_threshold){.amount = fabs(change) / 2}, AS_UNSURE) == AS_YES;
}

/* A search that outruns the generator finds too low a rate. If that is enough, so is the true one.
 */
static bool wins_on_lower_bound(const as_case *c)
{
    if (c->plan.service.target.seconds == 0)
        return false;
    const size_t rate = as_case_find_metric(c, AS_SUSTAINED_RATE);
    return c->plan.claim == AS_CLAIM_NO_REGRESSION
               ? as_ask(c, rate, AS_FALL, as_tolerance(c, AS_SUSTAINED_RATE), AS_YES) == AS_NO
               : as_ask(c, rate, AS_RISE, as_margin(c, AS_SUSTAINED_RATE), AS_NO) == AS_YES;
}

as_finding as_judge_generator(const as_case *c)
{
    static const char advice[] = "Lower the rate, or give the generator cores of its own";
    if (!as_plan_is_service(&c->plan))
        return as_no_objection();
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const double share = as_case_mean(c, arm, AS_GENERATOR_BEHIND);
        if (share > OCCASIONAL && !(arm == AS_CANDIDATE && wins_on_lower_bound(c)))
            return as_with_advice(
                as_find(AS_UNPROVEN, AS_SETTLED,
                        "the generator fell behind its schedule in %.0f%% of the "
                        "%s's rounds, so the server did not get the declared load",
                        100 * share, AS_ARM_ROLES[arm]),
                advice);
    }
    if (lag_explains_change(c))
        return as_with_advice(
            as_find(AS_UNPROVEN, AS_OPEN,
                    "the generator's own lag accounts for over half of the change "
                    "in latency"),
            advice);
    return as_no_objection();
}

as_decision as_judge_lone_load(const as_case *c)
{
    const json_t *view = c->arms[AS_BASELINE].views[AS_LOAD_VIEW];
    const bool was_reached = json_object_size(json_object_get(view, "statuses")) > 0 ||
                             as_case_mean(c, AS_BASELINE, AS_TIMED_OUT_COUNT) > 0;
    if (!was_reached)
        return AS_COULD_NOT_RUN;
    if (as_number_in(view, "wrong_replies") > 0)
        return AS_REJECT;
    if (as_case_mean(c, AS_BASELINE, AS_GENERATOR_BEHIND) > 0)
        return AS_UNPROVEN;
    return as_case_mean(c, AS_BASELINE, AS_SUSTAINED_RATE) == 0 ? AS_REJECT : AS_ACCEPT;
}
