#include "assay/judge/stopping.h"

#include "assay/judge/verdict.h"
#include "base/integer.h"

#include <math.h>

/* A candidate that stalls once in 20 runs is likely to be caught only after 60. */
enum { THOROUGH_PAIRS = 60, THOROUGH_SECONDS = 20, BUDGET_PAIRS = 30, BUDGET_SECONDS = 300 };

size_t as_fewest_pairs(const as_case *c)
{
    if (c->plan.runs)
        return c->plan.runs;
    return THOROUGH_PAIRS * as_case_pair_seconds(c) <= THOROUGH_SECONDS ? THOROUGH_PAIRS
                                                                        : AS_RELIABLE_RUNS;
}

double as_time_budget(const as_case *c)
{
    return c->plan.max_time > 0 ? c->plan.max_time
                                : fmax(BUDGET_SECONDS, BUDGET_PAIRS * as_case_pair_seconds(c));
}

bool as_has_enough_pairs(const as_case *c, double seconds)
{
    const size_t pairs = as_case_pairs(c);
    if (pairs == 0)
        return false;
    if (c->plan.max_time > 0 && seconds + seconds / (double)pairs > c->plan.max_time)
        return true;
    if (c->plan.runs)
        return pairs >= c->plan.runs;
    if (c->plan.max_time == 0 && seconds >= BUDGET_SECONDS && pairs >= BUDGET_PAIRS)
        return true;
    /* Judging reads every sample, so a long run is judged only after each further 1% or so. */
    if (pairs % ph_power_of_two(ph_bit_length(pairs / 128)) != 0)
        return false;
    const as_firmness firmness = as_judge_so_far(c).finding.firmness;
    return firmness == AS_FINAL || (firmness == AS_SETTLED && pairs >= as_fewest_pairs(c));
}
