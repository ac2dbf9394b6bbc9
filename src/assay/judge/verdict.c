#include "assay/judge/verdict.h"

#include "assay/judge/claim.h"
#include "assay/judge/equivalence.h"
#include "assay/judge/failures.h"
#include "assay/judge/guards.h"
#include "assay/judge/outputs.h"
#include "assay/judge/required.h"
#include "assay/judge/scaling.h"
#include "assay/judge/service.h"
#include "assay/judge/sweep.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

const char *const AS_REQUIREMENT_NAMES[AS_REQUIREMENT_COUNT] = {
    "runs succeed",         "work is vouched for", "arms are comparable",
    "evidence is complete", "guards hold",         "claim is shown"};

static as_finding judge_correctness(const as_case *c)
{
    if (c->error)
        return as_find(AS_COULD_NOT_RUN, AS_FINAL, "%s", c->error);
    const as_finding findings[] = {as_judge_losses(c), as_judge_mismatch(c), as_judge_failures(c),
                                   as_judge_worker_counts(c)};
    return as_prevailing(findings, PH_LENGTH(findings));
}

static as_finding judge_runs(const as_case *c)
{
    const as_finding correctness = judge_correctness(c);
    if (correctness.decision != AS_ACCEPT)
        return correctness;
    const as_tally tally = as_tally_arm(&c->arms[AS_CANDIDATE]);
    if (tally.runs > tally.troubled)
        return as_find(AS_ACCEPT, AS_SETTLED, "the candidate completes %zu of %zu runs cleanly",
                       tally.runs - tally.troubled, tally.runs);
    const as_finding doubts = as_judge_doubts(c);
    return doubts.decision != AS_ACCEPT
               ? doubts
               : as_find(AS_UNPROVEN, AS_SETTLED, "the candidate has no completed run");
}

static as_finding judge_completeness(const as_case *c)
{
    const as_finding gaps = as_join(as_judge_resident(c), as_judge_required(c));
    return gaps.decision != AS_ACCEPT
               ? gaps
               : as_find(AS_ACCEPT, AS_SETTLED, "every figure that the plan needs is there");
}

/* In a sweep, a requirement must hold at the step that is timed as well as at the deciding one. */
static as_finding judge_both(as_finding (*rule)(const as_case *), const as_case *c,
                             const as_case *timed)
{
    const as_finding finding = rule(c);
    if (finding.decision != AS_ACCEPT || timed == c)
        return finding;
    const as_finding below = rule(timed);
    return below.decision != AS_ACCEPT ? below : finding;
}

static as_finding judge_guards(const as_case *c, const as_case *timed)
{
    /* More workers are expected to take more memory, unless the plan bounds it. */
    const bool may_grow = as_plan_scales(&c->plan) && !c->plan.allow_growth.is_given &&
                          !c->plan.min_headroom.is_given;
    const as_finding findings[] = {
        as_judge_quality(timed),
        as_judge_overload(timed),
        as_judge_known_costs(timed),
        as_judge_tail_latency(timed),
        may_grow ? as_no_objection() : as_judge_memory_guards(c),
        as_plan_claims_memory(&c->plan) ? as_no_objection() : as_judge_end_to_end(timed),
        as_judge_lifecycle(c),
        as_find(AS_ACCEPT, AS_SETTLED, "no guarded figure is worse than its allowance"),
    };
    return as_prevailing(findings, PH_LENGTH(findings));
}

/* An obstacle keeps the figures from deciding either way, but they still say when to stop. */
static as_finding withhold(as_finding obstacle, as_finding figures)
{
    if (obstacle.firmness == AS_FINAL)
        return obstacle;
    const as_finding finding =
        figures.decision == AS_UNPROVEN
            ? as_find(AS_UNPROVEN, figures.firmness, "%s. Besides, %s", obstacle.reason,
                      figures.reason)
            : as_find(AS_UNPROVEN, figures.firmness, "%s. The figures alone would say %s (%s)",
                      obstacle.reason, AS_DECISION_NAMES[figures.decision], figures.reason);
    return as_with_remedy(as_with_remedy(finding, &obstacle.remedy), &figures.remedy);
}

/* This is the only place where a case is accepted. A rule that merely has no objection gives no
 * evidence, so one that is forgotten or falls through leaves the case unproven. */
static as_finding conclude(const as_finding found[AS_REQUIREMENT_COUNT])
{
    as_finding obstacle = as_no_objection();
    for (as_requirement i = 0; i < AS_GUARDS_HOLD; i++)
        obstacle = as_join(obstacle, found[i]);
    const as_finding figures =
        as_prevailing(&found[AS_GUARDS_HOLD], AS_REQUIREMENT_COUNT - AS_GUARDS_HOLD);
    if (obstacle.decision != AS_ACCEPT && figures.decision != AS_COULD_NOT_RUN)
        return withhold(obstacle, figures);
    for (as_requirement i = 0; figures.decision == AS_ACCEPT && i < AS_REQUIREMENT_COUNT; i++) {
        if (!as_is_evidence(&found[i]))
            return as_find(AS_UNPROVEN, AS_SETTLED, "there is no evidence that the %s",
                           AS_REQUIREMENT_NAMES[i]);
    }
    return figures;
}

static void judge_requirements(as_verdict *verdict)
{
    const as_case *c = verdict->deciding;
    const as_case *timed = verdict->timed ? verdict->timed : c;
    as_finding *found = verdict->requirements;
    verdict->finding = found[AS_RUNS_SUCCEED] = judge_runs(c);
    if (verdict->finding.decision != AS_ACCEPT)
        return;
    found[AS_WORK_IS_VOUCHED_FOR] = judge_both(as_judge_vouching, c, timed);
    found[AS_ARMS_ARE_COMPARABLE] = judge_both(as_judge_equivalence, c, timed);
    found[AS_EVIDENCE_IS_COMPLETE] = judge_both(judge_completeness, c, timed);
    found[AS_GUARDS_HOLD] = judge_guards(c, timed);
    found[AS_CLAIM_IS_SHOWN] =
        as_plan_claims_memory(&c->plan)
            ? as_judge_memory_claim(c, verdict->timed, verdict->classification)
            : as_judge_time_claim(timed);
    /* What went unread cannot excuse a loss in what was read. */
    if (found[AS_GUARDS_HOLD].decision != AS_REJECT &&
        found[AS_CLAIM_IS_SHOWN].decision != AS_REJECT && json_array_size(c->doubts) > 0)
        found[AS_EVIDENCE_IS_COMPLETE] =
            as_join(found[AS_EVIDENCE_IS_COMPLETE], as_judge_doubts(c));
    verdict->finding = conclude(found);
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

as_verdict as_judge_so_far(const as_case *c)
{
    as_verdict verdict = {.deciding = c, .timed = c};
    if (c->step_count > 0) {
        const as_boundary boundary = as_find_boundary(c);
        verdict.deciding = &c->steps[boundary.deciding];
        verdict.timed = boundary.has_shared ? &c->steps[boundary.shared] : NULL;
    }
    verdict.classification = as_classify(verdict.deciding);
    judge_requirements(&verdict);
    for (size_t i = 0; i < c->step_count; i++) {
        const as_finding step = judge_correctness(&c->steps[i]);
        if (c->steps[i].error ||
            (step.decision == AS_REJECT && verdict.finding.decision != AS_REJECT))
            verdict = (as_verdict){step,  {step},       as_classify(&c->steps[i]),
                                   false, &c->steps[i], verdict.timed};
    }
    return c->step_count > 0 ? require_order(verdict, c) : verdict;
}

as_verdict as_judge(const as_case *c)
{
    as_verdict verdict = as_judge_so_far(c);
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
