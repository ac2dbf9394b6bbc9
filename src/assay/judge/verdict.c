/* Applies the rules in order: correctness, capability, cost, then lifecycle. */
#include "assay/judge/verdict.h"

#include "assay/judge/rules.h"
#include "assay/judge/scaling.h"
#include "assay/judge/sweep.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <math.h>

/* A candidate that stalls once in 20 runs is likely to be caught only after 60. */
enum { THOROUGH_PAIRS = 60, THOROUGH_SECONDS = 20, BUDGET_PAIRS = 30, BUDGET_SECONDS = 300 };

const char *const AS_DECISION_NAMES[AS_DECISION_COUNT] = {"accept", "reject", "could not run",
                                                          "unproven"};
const char *const AS_CLASS_NAMES[AS_CLASS_COUNT] = {
    "not applicable", "capacity-enabling", "boundary-protecting", "resource-reducing-only"};

as_decision as_worst_decision(as_decision a, as_decision b)
{
    static const int severity[] = {[AS_UNPROVEN] = 1, [AS_REJECT] = 2, [AS_COULD_NOT_RUN] = 3};
    return severity[b] > severity[a] ? b : a;
}

/* The earliest of the worst objections, or if there is none, the last finding. */
static as_finding prevailing(const as_finding *findings, size_t count)
{
    as_finding worst = findings[0];
    for (size_t i = 1; i < count; i++) {
        if (worst.decision == AS_ACCEPT ||
            as_worst_decision(worst.decision, findings[i].decision) != worst.decision)
            worst = findings[i];
    }
    return worst;
}

/* Unequal arms decide nothing either way, but the figures still say when to stop measuring. */
static as_finding withhold(as_finding obstacle, as_finding figures)
{
    const as_finding finding =
        figures.decision == AS_UNPROVEN
            ? as_find(AS_UNPROVEN, figures.firmness, "%s. Besides, %s", obstacle.reason,
                      figures.reason)
            : as_find(AS_UNPROVEN, figures.firmness, "%s. The figures alone would say %s (%s)",
                      obstacle.reason, AS_DECISION_NAMES[figures.decision], figures.reason);
    return as_with_remedy(as_with_remedy(finding, &obstacle.remedy), &figures.remedy);
}

static as_finding judge_correctness(const as_case *c)
{
    if (c->error)
        return as_find(AS_COULD_NOT_RUN, AS_FINAL, "%s", c->error);
    const as_finding findings[] = {as_judge_losses(c), as_judge_mismatch(c), as_judge_failures(c),
                                   as_judge_worker_counts(c)};
    return prevailing(findings, PH_LENGTH(findings));
}

static as_finding judge_samples(const as_case *c, const as_case *timed, as_class classification)
{
    const as_finding correctness = judge_correctness(c);
    if (correctness.decision != AS_ACCEPT)
        return correctness;
    const bool is_about_memory = as_plan_claims_memory(&c->plan);
    /* More workers are expected to take more memory, unless the plan bounds it. */
    const bool may_grow = as_plan_scales(&c->plan) && !c->plan.allow_growth.is_given &&
                          !c->plan.min_headroom.is_given;
    const as_case *both_ran = timed ? timed : c;
    const as_finding findings[] = {
        as_judge_quality(both_ran),
        as_judge_overload(both_ran),
        may_grow ? as_no_objection() : as_judge_memory_guards(c),
        is_about_memory ? as_no_objection() : as_judge_end_to_end(both_ran),
        as_judge_lifecycle(c),
        is_about_memory ? as_judge_memory_claim(c, timed, classification)
                        : as_judge_time_claim(both_ran),
    };
    const as_finding figures = prevailing(findings, PH_LENGTH(findings));
    as_finding obstacle = as_judge_equivalence(c);
    if (obstacle.decision == AS_ACCEPT && both_ran != c)
        obstacle = as_judge_equivalence(both_ran);
    const bool stands = obstacle.decision == AS_ACCEPT || figures.decision == AS_COULD_NOT_RUN;
    return stands ? figures : withhold(obstacle, figures);
}

/* Steps out of order hide the largest one that both arms complete, and with it any slowdown. */
static as_verdict require_order(as_verdict verdict, const as_case *sweep)
{
    const as_case *misplaced = as_find_misplaced_step(sweep);
    if (!misplaced || verdict.finding.decision == AS_REJECT ||
        verdict.finding.decision == AS_COULD_NOT_RUN)
        return verdict;
    verdict.timed = misplaced;
    verdict.finding = as_find(AS_UNPROVEN, AS_SETTLED,
                              "the baseline never completes %s but does complete the later %s, so "
                              "the sweep does not go from the smallest workload up",
                              verdict.deciding->plan.name, misplaced->plan.name);
    return verdict;
}

static as_verdict judge_so_far(const as_case *c)
{
    as_verdict verdict = {.deciding = c, .timed = c};
    if (c->step_count > 0) {
        const as_boundary boundary = as_find_boundary(c);
        verdict.deciding = &c->steps[boundary.deciding];
        verdict.timed = boundary.has_shared ? &c->steps[boundary.shared] : NULL;
    }
    verdict.classification = as_classify(verdict.deciding);
    verdict.finding = judge_samples(verdict.deciding, verdict.timed, verdict.classification);
    for (size_t i = 0; i < c->step_count; i++) {
        const as_finding step = judge_correctness(&c->steps[i]);
        if (c->steps[i].error ||
            (step.decision == AS_REJECT && verdict.finding.decision != AS_REJECT))
            verdict =
                (as_verdict){step, as_classify(&c->steps[i]), false, &c->steps[i], verdict.timed};
    }
    return c->step_count > 0 ? require_order(verdict, c) : verdict;
}

as_verdict as_judge(const as_case *c)
{
    as_verdict verdict = judge_so_far(c);
    verdict.is_unfinished = !c->is_finished && verdict.finding.firmness != AS_FINAL;
    if (verdict.is_unfinished)
        verdict.finding =
            as_find(AS_UNPROVEN, AS_OPEN,
                    "the experiment was stopped before this case was finished. The same "
                    "command with --resume goes on with it");
    return verdict;
}

as_judgement as_judge_record(const as_record *record)
{
    as_judgement judged = {record, as_allocate(record->case_count, sizeof(as_verdict)), AS_ACCEPT};
    for (size_t i = 0; i < record->case_count; i++) {
        judged.verdicts[i] = as_judge(&record->cases[i]);
        judged.worst = as_worst_decision(judged.worst, judged.verdicts[i].finding.decision);
    }
    return judged;
}

size_t as_fewest_pairs(const as_case *c)
{
    if (c->plan.runs)
        return c->plan.runs;
    return THOROUGH_PAIRS * as_case_pair_seconds(c) <= THOROUGH_SECONDS ? THOROUGH_PAIRS
                                                                        : AS_RELIABLE_RUNS;
}

double as_time_budget(const as_case *c)
{
    return c->plan.max_time > 0 ? c->plan.max_time
                                : fmax(BUDGET_SECONDS, BUDGET_PAIRS * as_case_pair_seconds(c));
}

bool as_has_enough_pairs(const as_case *c, double seconds)
{
    const size_t pairs = as_case_pairs(c);
    if (pairs == 0)
        return false;
    if (c->plan.max_time > 0 && seconds + seconds / (double)pairs > c->plan.max_time)
        return true;
    if (c->plan.runs)
        return pairs >= c->plan.runs;
    if (c->plan.max_time == 0 && seconds >= BUDGET_SECONDS && pairs >= BUDGET_PAIRS)
        return true;
    /* Judging reads every sample, so a long run is judged only after each further 1% or so. */
    if (pairs % ph_power_of_two(ph_bit_length(pairs / 128)) != 0)
        return false;
    const as_firmness firmness = judge_so_far(c).finding.firmness;
    return firmness == AS_FINAL || (firmness == AS_SETTLED && pairs >= as_fewest_pairs(c));
}
