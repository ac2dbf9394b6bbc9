/* Whether a change passes a threshold, at the significance level that the case calls for. */
#ifndef AS_JUDGE_THRESHOLDS_H
#define AS_JUDGE_THRESHOLDS_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"

#define AS_DEFAULT_TOLERANCE 0.05

/* The plan's margin or tolerance for a metric, or the default. */
as_threshold as_margin(const as_case *c, const char *metric);
as_threshold as_tolerance(const as_case *c, const char *metric);

/* The level of every test, corrected for --candidates. */
double as_selection_alpha(const as_case *c);

/* The baseline's mean units of --work in a run, or 1. */
double as_work_in_run(const as_case *c);

/* Whether the claim is about another metric, so that the whole run's cost needs a guard. */
bool as_guards_end_to_end(const as_case *c);

size_t as_fewest_samples(const as_comparison *comparison);

/* Whether there are enough samples for any decision. */
bool as_can_decide(const as_case *c, const as_comparison *comparison);

/* as_exceeds, with too few pairs as unsure. A rejection could come from any of several metrics and
 * cases, so where `rejects_if` is the answer, it must also hold at levels corrected for that. */
as_answer as_ask(const as_case *c, size_t metric, as_direction direction, as_threshold threshold,
                 as_answer rejects_if);

/* Asks whether a metric that no one claimed anything about worsens beyond `allowed`. Noise alone
 * holds up no decision: the answer is unsure only if the medians differ by more than `suspected`.
 */
as_answer as_ask_guard(const as_case *c, size_t metric, as_threshold allowed,
                       as_threshold suspected);

/* The pairs that should move the interval clear of the threshold. */
size_t as_pairs_to_decide(const as_case *c, size_t metric, as_direction direction,
                          as_threshold threshold);

/* Returns the finding, with as_pairs_to_decide as the number of pairs that its remedy suggests. */
as_finding as_needs_pairs(as_finding finding, const as_case *c, size_t metric,
                          as_direction direction, as_threshold threshold);

/* Unproven, because the interval holds the threshold or there are too few samples. */
as_finding as_undecided(const as_case *c, size_t metric, as_direction direction,
                        as_threshold threshold);

#endif
