/* What shows that the candidate did the baseline's work. */
#ifndef AS_JUDGE_OUTPUTS_H
#define AS_JUDGE_OUTPUTS_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"

/* Objects only to an output that differs from the baseline's. */
as_finding as_judge_mismatch(const as_case *c);

/* Names what vouches for the candidate's work, or else is unproven. It assumes no mismatch. */
as_finding as_judge_vouching(const as_case *c);

bool as_baseline_output_varies(const as_case *c);

/* Whether both arms succeeded with no output, so that their equality shows little. */
bool as_has_no_output(const as_case *c);

bool as_only_candidate_writes_errors(const as_case *c);

/* Whether one more run of the baseline, without the memory limit, would help to decide. */
bool as_wants_reference(const as_case *c);

#endif
