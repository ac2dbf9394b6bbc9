#include "assay/judge/sweep.h"

#include "assay/judge/evidence.h"
#include "base/integer.h"

static bool is_clean(const as_case *step, as_arm_id arm)
{
    const as_tally tally = as_tally_arm(&step->arms[arm]);
    return tally.runs > 0 && tally.troubled == 0;
}

static size_t count_clean_steps(const as_case *sweep, as_arm_id arm)
{
    size_t count = 0;
    while (count < sweep->step_count && is_clean(&sweep->steps[count], arm))
        count++;
    return count;
}

/* A step that is beyond both arms tells nothing about their difference. */
static bool either_completes(const as_case *step)
{
    return as_tally_arm(&step->arms[AS_BASELINE]).with_outcome[AS_COMPLETED] +
               as_tally_arm(&step->arms[AS_CANDIDATE]).with_outcome[AS_COMPLETED] >
           0;
}

as_boundary as_find_boundary(const as_case *sweep)
{
    const size_t clean =
        ph_min(count_clean_steps(sweep, AS_BASELINE), count_clean_steps(sweep, AS_CANDIDATE));
    const bool met_trouble = clean < sweep->step_count && as_case_pairs(&sweep->steps[clean]) > 0 &&
                             (clean == 0 || either_completes(&sweep->steps[clean]));
    const size_t shared = clean > 0 ? clean - 1 : 0;
    return (as_boundary){met_trouble ? clean : shared, clean > 0, shared};
}

const as_case *as_largest_completed(const as_case *sweep, as_arm_id arm)
{
    const size_t clean = count_clean_steps(sweep, arm);
    return clean > 0 ? &sweep->steps[clean - 1] : NULL;
}

const as_case *as_find_misplaced_step(const as_case *sweep)
{
    const size_t deciding = as_find_boundary(sweep).deciding;
    const as_tally at_boundary = as_tally_arm(&sweep->steps[deciding].arms[AS_BASELINE]);
    if (at_boundary.runs == 0 || at_boundary.troubled < at_boundary.runs)
        return NULL;
    for (size_t i = deciding + 1; i < sweep->step_count; i++) {
        if (is_clean(&sweep->steps[i], AS_BASELINE) && is_clean(&sweep->steps[i], AS_CANDIDATE))
            return &sweep->steps[i];
    }
    return NULL;
}
