#include "assay/judge/scaling.h"

#include "assay/judge/thresholds.h"
#include "assay/support/units.h"

#include <math.h>
#include <string.h>

const char *as_speed_metric(const as_case *c)
{
    const char *name = as_plan_metric(&c->plan);
    const size_t index = as_case_find_metric(c, name);
    if (index == AS_NO_METRIC || c->plan.objective == AS_FOR_TOTAL_WORK ||
        strncmp(name, AS_CPU, strlen(AS_CPU)) == 0)
        return as_plan_cost_metric(&c->plan);
    /* The time for a growing workload is no speed until it is divided by the work. */
    const bool is_speed =
        as_is_higher_better(&c->metrics[index]) ||
        (!c->plan.workload_grows && strcmp(c->metrics[index].unit, AS_SECONDS) == 0);
    return is_speed ? name : as_plan_cost_metric(&c->plan);
}

as_scaling_point as_scaling_at(const as_case *c, size_t index)
{
    const as_configuration own = as_configuration_at(c, index);
    const char *name = as_speed_metric(c);
    const size_t metric = as_case_find_metric(c, name);
    const bool is_rate = metric != AS_NO_METRIC && as_is_higher_better(&c->metrics[metric]);
    const double alpha = as_selection_alpha(c) / (double)(as_configuration_count(c) - 1);
    const bool is_comparable = as_judge_configuration(c, index).decision == AS_ACCEPT;
    const as_comparison x =
        is_comparable ? as_compare_configuration(c, name, index, alpha)
                      : (as_comparison){.mean = {NAN, NAN}, .ratio = {-INFINITY, INFINITY}};
    const double ratio = x.mean[AS_CANDIDATE] / x.mean[AS_BASELINE];
    const as_interval inverse = {1 / x.ratio.high, x.ratio.low > 0 ? 1 / x.ratio.low : INFINITY};
    const double workers = as_plan_workers(&own.c->plan, own.arm);
    return (as_scaling_point){
        .configuration = own,
        .workers = workers,
        .ideal = workers / as_plan_workers(&c->plan, AS_BASELINE),
        .speed_up = is_rate ? ratio : 1 / ratio,
        .speed_up_interval = is_rate ? x.ratio : inverse,
        .reserved_core_seconds = workers * as_case_mean(own.c, own.arm, AS_WALL),
        .is_comparable = is_comparable,
    };
}

as_finding as_judge_worker_counts(const as_case *c)
{
    for (size_t i = 1; as_plan_scales(&c->plan) && i <= c->variant_count; i++) {
        const as_finding finding = as_judge_configuration(c, i);
        if (finding.decision == AS_REJECT)
            return as_find(AS_REJECT, finding.firmness, "with %.20s workers, %s",
                           as_configuration_name(as_configuration_at(c, i)), finding.reason);
    }
    return as_no_objection();
}
