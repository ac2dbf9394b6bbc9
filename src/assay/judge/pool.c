#include "assay/judge/pool.h"

#include "assay/judge/evidence.h"
#include "assay/support/fields.h"

#include <stdlib.h>

bool as_has_unified_memory(const as_case *c)
{
    return c->plan.unified_memory || json_object_get(c->conditions, AS_UNIFIED_MEMORY);
}

bool as_device_was_watched(const as_case *c)
{
    const size_t metric = as_case_find_metric(c, AS_DEVICE_MEMORY);
    return as_case_spread(c, AS_BASELINE, metric).count > 0 ||
           as_case_spread(c, AS_CANDIDATE, metric).count > 0;
}

/* What a cgroup charges is what its limit acts on. A baseline saved earlier may lack that figure.
 */
static size_t find_host_metric(const as_case *c)
{
    const size_t charged = as_case_find_metric(c, AS_CHARGED_MEMORY);
    bool is_usable = charged != AS_NO_METRIC && !as_has_unified_memory(c);
    for (const as_arm *arm = c->arms; is_usable && arm < c->arms + AS_ARM_COUNT; arm++)
        is_usable = arm->count == 0 || !isnan(arm->values[charged][0]);
    return is_usable ? charged : as_case_find_metric(c, AS_MEMORY);
}

static double host_headroom(const as_case *c, as_arm_id id, size_t metric)
{
    const as_arm *arm = &c->arms[id];
    double worst = NAN;
    for (size_t i = 0; metric != AS_NO_METRIC && i < arm->count; i++) {
        const bool is_exhausted = arm->runs[i].outcome == AS_OUT_OF_MEMORY;
        worst = fmax(worst, is_exhausted ? c->memory_budget : arm->values[metric][i]);
    }
    return c->memory_budget > 0 ? c->memory_budget - worst : NAN;
}

as_pool as_host_pool(const as_case *c)
{
    const size_t metric = find_host_metric(c);
    return (as_pool){
        "",
        metric,
        c->memory_budget,
        {host_headroom(c, AS_BASELINE, metric), host_headroom(c, AS_CANDIDATE, metric)}};
}

/* Failed runs count too. An arm that never used a device left all of it free. */
static double device_headroom(const as_case *c, as_arm_id id, double budget)
{
    const size_t metric = as_case_find_metric(c, AS_DEVICE_HEADROOM);
    double least = budget > 0 ? budget : NAN;
    for (size_t i = 0; metric != AS_NO_METRIC && i < c->arms[id].count; i++)
        least = fmin(least, c->arms[id].values[metric][i]);
    return least;
}

as_pool as_device_pool(const as_case *c)
{
    as_pool pool = {"device ", AS_NO_METRIC, 0, {NAN, NAN}};
    const char *budget = as_text_in(c->conditions, AS_DEVICE_BUDGET);
    if (!*budget)
        budget = as_text_in(c->conditions, "saved baseline's " AS_DEVICE_BUDGET);
    if (!*budget || as_has_unified_memory(c))
        return pool;
    pool.metric = as_case_find_metric(c, AS_DEVICE_MEMORY);
    pool.budget = strtod(budget, NULL);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        pool.headroom[arm] = device_headroom(c, arm, pool.budget);
    return pool;
}

as_pool as_claimed_pool(const as_case *c)
{
    return as_plan_is_about_device(&c->plan) && !as_has_unified_memory(c) ? as_device_pool(c)
                                                                          : as_host_pool(c);
}
