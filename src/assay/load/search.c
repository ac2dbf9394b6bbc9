#include "assay/load/search.h"

#include "assay/plan/service.h"
#include "assay/stats/random.h"

#include <math.h>

#define RESOLUTION 1.05

/* The bisections that it takes to reach the resolution leave this many. */
enum { STEPS_IN_DOUBLING = 16 };

double as_draw_first_rate(double rate, uint64_t seed, as_arm_id arm)
{
    return rate / exp2(as_draw_fraction(~seed, arm) / STEPS_IN_DOUBLING);
}

double as_target_latency(const as_load_summary *summary, as_latency_target target)
{
    const size_t useful = summary->with_fate[AS_SUCCEEDED];
    const double percentile = as_latency_percentile(summary, target.fraction).value;
    return isnan(percentile) && useful > 0 ? summary->latencies[useful - 1] : percentile;
}

const char *as_find_shortfall(const as_schedule *schedule, const as_load_summary *summary,
                              const as_service_plan *plan)
{
    const size_t lost = schedule->count - summary->with_fate[AS_SUCCEEDED];
    if (summary->is_generator_behind)
        return "the generator fell behind";
    if (summary->with_fate[AS_WRONG_REPLY] > 0)
        return "replies were wrong";
    if (summary->backlog.is_growing)
        return "the backlog grew";
    if ((double)lost > plan->allow_errors * (double)schedule->count)
        return "requests were lost";
    return as_target_latency(summary, plan->target) <= plan->target.seconds ? NULL
                                                                            : "over the target";
}

double as_search_next(as_search *search, const as_schedule *schedule,
                      const as_load_summary *summary, const as_service_plan *plan)
{
    const double rate = schedule->rate;
    if (as_find_shortfall(schedule, summary, plan)) {
        search->lowest_failed = rate;
        search->is_limited_by_generator = summary->is_generator_behind;
    } else {
        search->highest_passed = rate;
    }
    if (search->lowest_failed == 0) {
        search->is_limited_by_generator = 2 * rate * plan->duration > AS_MOST_REQUESTS;
        return search->is_limited_by_generator ? 0 : 2 * rate;
    }
    if (search->highest_passed == 0)
        return rate / 2 * plan->duration < AS_FEWEST_FOR_BACKLOG ? 0 : rate / 2;
    return search->lowest_failed > RESOLUTION * search->highest_passed
               ? sqrt(search->highest_passed * search->lowest_failed)
               : 0;
}
