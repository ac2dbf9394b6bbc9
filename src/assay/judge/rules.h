/* The single rules that judge/verdict.c puts in order. One with no objection accepts, and gives no
 * reason. */
#ifndef AS_JUDGE_RULES_H
#define AS_JUDGE_RULES_H

#include "assay/judge/verdict.h"

enum {
    AS_FEWEST_FIXED_PAIRS = 3,
    AS_FEWEST_SEQUENTIAL_PAIRS = 6,
    AS_RELIABLE_RUNS = 10,
};

static inline as_finding as_no_objection(void)
{
    return (as_finding){.decision = AS_ACCEPT, .firmness = AS_SETTLED};
}

/* finding.c */
as_finding as_find(as_decision decision, as_firmness firmness, const char *format, ...)
    PH_PRINTF(3, 4);
/* These add to the remedy, unless it has the same already. */
as_finding as_with_option(as_finding finding, const char *option, const char *format, ...)
    PH_PRINTF(3, 4);
as_finding as_with_advice(as_finding finding, const char *advice);
as_finding as_with_remedy(as_finding finding, const as_remedy *remedy);
/* Two obstacles as one, so that one more experiment removes both. Either may be no objection. */
as_finding as_join(as_finding first, as_finding second);

/* correctness.c */
as_finding as_judge_failures(const as_case *c);
as_finding as_judge_mismatch(const as_case *c);
as_finding as_judge_lifecycle(const as_case *c);
bool as_baseline_output_varies(const as_case *c);
/* Whether the baseline fails more often than the candidate, beyond chance. */
bool as_candidate_is_more_reliable(const as_case *c);

/* cost.c */
as_finding as_judge_time_claim(const as_case *c);
as_finding as_judge_quality(const as_case *c);
/* A gain in another metric must not cost the user time. */
as_finding as_judge_end_to_end(const as_case *c);
/* The level of every test, corrected for --candidates. */
double as_selection_alpha(const as_case *c);
/* The baseline's mean units of --work in a run, or 1. */
double as_work_in_run(const as_case *c);
/* The plan's margin or tolerance for a metric, or the default. */
as_threshold as_margin(const as_case *c, const char *metric);
as_threshold as_tolerance(const as_case *c, const char *metric);
/* Whether there are enough samples for any decision. */
bool as_can_decide(const as_case *c, const as_comparison *comparison);
/* as_exceeds, with too few pairs as unsure. A rejection could come from any of several metrics, so
 * where `rejects_if` is the answer, it must also hold at a level that is corrected for that. */
as_answer as_ask(const as_case *c, size_t metric, as_direction direction, as_threshold threshold,
                 as_answer rejects_if);
/* Unproven, with the pairs that should move the interval clear of the threshold. */
as_finding as_needs_pairs(as_finding finding, const as_case *c, size_t metric,
                          as_direction direction, as_threshold threshold);
/* "1%", "5 ms", or both, with `joint` between them. */
as_phrase as_describe_threshold(as_threshold threshold, const char *unit, const char *joint);

/* memory.c */
as_class as_classify(const as_case *c);
as_finding as_judge_memory_guards(const as_case *c);
/* `timed` is the largest case that both arms complete, or null. */
as_finding as_judge_memory_claim(const as_case *c, const as_case *timed, as_class classification);

/* equivalence.c: whatever keeps the figures from deciding at all, either way. */
as_finding as_judge_equivalence(const as_case *c);
/* The part of that which is about security settings and the accepted output. */
as_finding as_judge_contract(const as_plan *plan);

/* service.c: each has no objection to a case that is no service. */
as_finding as_judge_losses(const as_case *c);
as_finding as_judge_overload(const as_case *c);
as_finding as_judge_generator(const as_case *c);
/* Whether the rounds of `own`'s candidate can be set beside those of the case's baseline. */
as_finding as_judge_served(const as_case *c, const as_case *own);
/* The baseline's errors never win either, so they turn a reject on latency into unproven. */
as_finding as_allow_for_losses(as_finding finding, const as_case *c, const char *metric);
/* Whether throughput is judged at a rate that both arms keep up with. */
bool as_throughput_is_offered_rate(const as_case *c);

/* required.c */
as_finding as_judge_required(const as_case *c);
as_finding as_judge_resident(const as_case *c);
/* What building an arm's resident state took, and in `source`, where that was seen. NaN if nowhere.
 */
double as_resident_seconds(const as_case *c, as_arm_id arm, const char **source);
bool as_has_resident_state(const as_plan *plan, as_arm_id arm);
/* Adds to the remedy what to do about a metric that the plan should have yielded, and did not. */
as_finding as_with_source_of(as_finding finding, const as_case *c, const char *metric);
/* Whether --require takes this name for something other than a metric. */
bool as_is_requirement_word(const char *name);

#endif
