/* Rules for services, each of which has no objection to any other case. A round is one sample,
 * since the requests within it queue behind each other. */
#ifndef AS_JUDGE_SERVICE_H
#define AS_JUDGE_SERVICE_H

#include "assay/judge/finding.h"
#include "assay/record/record.h"

as_finding as_judge_losses(const as_case *c);
as_finding as_judge_overload(const as_case *c);
as_finding as_judge_generator(const as_case *c);

/* Whether the rounds of `own`'s candidate can be set beside those of the case's baseline. */
as_finding as_judge_served(const as_case *c, const as_case *own);

/* The baseline's errors never win either, so they turn a reject on latency into unproven. */
as_finding as_allow_for_losses(as_finding finding, const as_case *c, const char *metric);

/* Whether throughput is judged at a rate that both arms keep up with. */
bool as_throughput_is_offered_rate(const as_case *c);

/* `assay load` decides nothing, but its exit status says whether its figures can be used. */
as_decision as_judge_lone_load(const as_case *c);

#endif
