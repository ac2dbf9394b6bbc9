/* Whether the runs of both arms ended well. */
#ifndef AS_JUDGE_FAILURES_H
#define AS_JUDGE_FAILURES_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"

as_finding as_judge_failures(const as_case *c);

/* Whether the baseline fails more often than the candidate, beyond chance. */
bool as_candidate_is_more_reliable(const as_case *c);

/* Trouble in each of the first few runs will not go away, and so is final. */
as_firmness as_firmness_of_trouble(size_t troubled, size_t runs);

/* Whether the candidate behaves as well as the baseline when it is cancelled. */
as_finding as_judge_lifecycle(const as_case *c);

#endif
