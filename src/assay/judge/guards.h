/* What must not get worse, whatever the claim is. Memory has guards of its own. */
#ifndef AS_JUDGE_GUARDS_H
#define AS_JUDGE_GUARDS_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"

as_finding as_judge_quality(const as_case *c);

/* A gain in another metric must not cost the user time. */
as_finding as_judge_end_to_end(const as_case *c);

/* Whether a whole run takes longer than the plan allows. If the interval cannot tell, the answer is
 * unsure only where the medians differ by over 0.25 s and the allowance. */
as_answer as_ask_if_slower(const as_case *c, as_threshold *allowed);

/* The errors, allocations, sizes, rates and other figures that a program or an imported file
 * reports. */
as_finding as_judge_known_costs(const as_case *c);

/* A service that is claimed to be no slower must be no slower for its slowest requests too. */
as_finding as_judge_tail_latency(const as_case *c);

#endif
