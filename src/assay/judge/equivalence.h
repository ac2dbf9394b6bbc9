/* Whether the arms were measured alike, on a figure that stands for equal work. */
#ifndef AS_JUDGE_EQUIVALENCE_H
#define AS_JUDGE_EQUIVALENCE_H

#include "assay/judge/finding.h"
#include "assay/record/record.h"

/* Names what makes the arms comparable, or else is unproven. */
as_finding as_judge_equivalence(const as_case *c);

/* The part of that which is about security settings and the accepted output. */
as_finding as_judge_contract(const as_plan *plan);

/* For arms that were measured apart, only the user can say that conditions and results were equal.
 */
as_finding as_judge_attestation(const as_case *c);

#endif
