/* The claim to be faster, or no slower, in time or in any other metric. */
#ifndef AS_JUDGE_CLAIM_H
#define AS_JUDGE_CLAIM_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"

as_finding as_judge_time_claim(const as_case *c);

/* Whether a metric that has samples stays within a tolerance. */
as_finding as_judge_loss(const as_case *c, size_t metric, as_threshold tolerance);

/* Unproven, because one arm or both have no value of the metric. */
as_finding as_find_lacking(const as_case *c, const char *metric);

/* Leaving out the baseline's slowest runs or requests flatters it, so this turns a reject on the
 * rest into unproven. */
as_finding as_allow_for_baseline_faults(as_finding finding, const as_case *c, const char *metric);

#endif
