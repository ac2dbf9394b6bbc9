#include "assay/judge/variants.h"

#include "assay/judge/equivalence.h"
#include "assay/judge/failures.h"
#include "assay/judge/outputs.h"
#include "assay/judge/service.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <stdlib.h>

as_configuration as_configuration_at(const as_case *c, size_t index)
{
    const bool is_variant = index > 0 && index <= c->variant_count;
    return (as_configuration){is_variant ? &c->variants[index - 1] : c,
                              index > 0 ? AS_CANDIDATE : AS_BASELINE};
}

const char *as_configuration_name(as_configuration configuration)
{
    const char *name = configuration.c->plan.variant[configuration.arm];
    return name ? name : AS_ARM_ROLES[configuration.arm];
}

/* The rules that are used here read no values, so the two arms' metrics need not line up. */
static as_finding judge_runs(const as_case *c, const as_case *variant)
{
    as_case pair = *variant;
    pair.arms[AS_BASELINE] = c->arms[AS_BASELINE];
    pair.metric_count = 0;
    const as_finding mismatch = as_judge_mismatch(&pair);
    if (mismatch.decision != AS_ACCEPT)
        return mismatch;
    return pair.arms[AS_CANDIDATE].hidden_failure ? as_judge_vouching(&pair)
                                                  : as_judge_failures(&pair);
}

as_finding as_judge_configuration(const as_case *c, size_t index)
{
    if (index == 0)
        return as_no_objection();
    const as_case *own = as_configuration_at(c, index).c;
    const as_finding runs = judge_runs(c, own);
    if (runs.decision != AS_ACCEPT)
        return runs;
    return as_join(as_judge_served(c, own), as_judge_contract(&own->plan));
}

static double value_in_round(as_configuration configuration, size_t metric, size_t round)
{
    const as_arm *arm = &configuration.c->arms[configuration.arm];
    const bool counts =
        metric != AS_NO_METRIC && round < arm->count && arm->runs[round].outcome == AS_COMPLETED;
    return counts ? arm->values[metric][round] : NAN;
}

as_comparison as_compare_sum(const as_case *c, const char *metric, const double *weights,
                             double alpha)
{
    const size_t rounds = c->arms[AS_BASELINE].count;
    double *baseline = as_allocate(rounds, sizeof *baseline);
    double *shifted = as_allocate(rounds, sizeof *shifted);
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        const as_configuration configuration = as_configuration_at(c, i);
        const size_t own = as_case_find_metric(configuration.c, metric);
        for (size_t round = 0; round < rounds && (i == 0 || weights[i] != 0); round++) {
            const double value = value_in_round(configuration, own, round);
            if (i == 0)
                baseline[round] = value;
            shifted[round] += (weights[i] + (i == 0)) * value;
        }
    }
    const as_series arms[] = {{baseline, rounds}, {shifted, rounds}};
    const as_comparison comparison = as_compare(arms, as_case_design(c), alpha);
    free(baseline);
    free(shifted);
    return comparison;
}

as_comparison as_compare_configuration(const as_case *c, const char *metric, size_t index,
                                       double alpha)
{
    double weights[AS_MOST_CONFIGURATIONS] = {-1};
    weights[index] += 1;
    return as_compare_sum(c, metric, weights, alpha);
}
