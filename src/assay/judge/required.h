/* Whether all the evidence that the plan asks for is there, and what would supply the rest. */
#ifndef AS_JUDGE_REQUIRED_H
#define AS_JUDGE_REQUIRED_H

#include "assay/judge/finding.h"
#include "assay/record/record.h"

as_finding as_judge_required(const as_case *c);

/* Unproven if the case has any doubts, such as a benchmark that the candidate lacks. */
as_finding as_judge_doubts(const as_case *c);

as_finding as_judge_resident(const as_case *c);
bool as_has_resident_state(const as_plan *plan, as_arm_id arm);

/* What building an arm's resident state took, or NaN. `source` says where that was seen. */
double as_resident_seconds(const as_case *c, as_arm_id arm, const char **source);

/* Adds to the remedy what to do about a metric that the plan should have yielded, and did not. */
as_finding as_with_source_of(as_finding finding, const as_case *c, const char *metric);

/* Whether --require takes this name for something other than a metric. */
bool as_is_requirement_word(const char *name);

#endif
