/* Where a sweep meets the baseline's boundary. */
#ifndef AS_JUDGE_SWEEP_H
#define AS_JUDGE_SWEEP_H

#include "assay/record/record.h"

/* Indices of steps. */
typedef struct {
    size_t deciding; /* The first where either arm had trouble, or else the largest that was run. */
    bool has_shared;
    size_t shared; /* The largest below any trouble. */
} as_boundary;

as_boundary as_find_boundary(const as_case *sweep);

/* The largest step that the arm completed cleanly, as it did all below it. Null if there is none.
 */
const as_case *as_largest_completed(const as_case *sweep, as_arm_id arm);

/* The first step past the baseline's boundary that both arms complete after all, or null. */
const as_case *as_find_misplaced_step(const as_case *sweep);

#endif
