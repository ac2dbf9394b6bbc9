/* When a running case has enough pairs. */
#ifndef AS_JUDGE_STOPPING_H
#define AS_JUDGE_STOPPING_H

#include "assay/record/record.h"

/* Whether a case that has run for `seconds` has enough pairs. */
bool as_has_enough_pairs(const as_case *c, double seconds);

/* The pairs that a case will take at least, going by the pace so far. */
size_t as_fewest_pairs(const as_case *c);

/* The seconds after which an undecided case stops. */
double as_time_budget(const as_case *c);

#endif
