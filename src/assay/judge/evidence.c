#include "assay/judge/evidence.h"

#include "assay/support/alloc.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

as_tally as_tally_arm(const as_arm *arm)
{
    as_tally tally = {.runs = arm->count};
    for (size_t i = 0; i < arm->count; i++) {
        const as_run *run = &arm->runs[i];
        tally.with_outcome[run->outcome]++;
        for (size_t sign = 0; run->signs && sign < AS_SIGN_COUNT; sign++)
            tally.with_sign[sign] += run->signs >> sign & 1;
        tally.short_of_resources += run->outcome == AS_OUT_OF_MEMORY || run->signs;
        if ((run->outcome != AS_COMPLETED || run->signs) && tally.troubled++ == 0)
            tally.first_trouble = *run;
    }
    return tally;
}

as_phrase as_describe_run(as_run run)
{
    static const char *const phrases[AS_OUTCOME_COUNT] = {
        [AS_COMPLETED] = "completed",           [AS_FAILED] = "was reported as failed",
        [AS_TIMED_OUT] = "timed out",           [AS_OUT_OF_MEMORY] = "ran out of memory",
        [AS_FAILED_CHECK] = "failed the check",
    };
    const unsigned sign = (unsigned)__builtin_ctz(run.signs | 1U << AS_SIGN_COUNT);
    as_phrase phrase;
    if (sign < AS_SIGN_COUNT)
        snprintf(phrase.text, sizeof phrase.text, "reported %s", AS_SIGN_NAMES[sign]);
    else if (run.outcome == AS_FAILED && run.code != 0)
        snprintf(phrase.text, sizeof phrase.text, "exited with status %d", run.code);
    else if (run.outcome == AS_CRASHED)
        snprintf(phrase.text, sizeof phrase.text, "crashed with signal %d", run.code);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s", phrases[run.outcome]);
    return phrase;
}

as_design as_case_design(const as_case *c)
{
    if (!c->is_paired)
        return AS_UNPAIRED;
    return c->plan.runs ? AS_FIXED : AS_SEQUENTIAL;
}

static double *completed_values(const as_arm *arm, size_t metric)
{
    double *values = as_allocate(arm->count, sizeof *values);
    for (size_t i = 0; i < arm->count; i++) {
        const bool counts = metric != AS_NO_METRIC && arm->runs[i].outcome == AS_COMPLETED;
        values[i] = counts ? arm->values[metric][i] : NAN;
    }
    return values;
}

as_comparison as_case_compare_as(const as_case *c, size_t metric, as_design design, double alpha)
{
    double *baseline = completed_values(&c->arms[AS_BASELINE], metric);
    double *candidate = completed_values(&c->arms[AS_CANDIDATE], metric);
    const as_series arms[] = {{baseline, c->arms[AS_BASELINE].count},
                              {candidate, c->arms[AS_CANDIDATE].count}};
    const as_comparison comparison = as_compare(arms, design, alpha);
    free(baseline);
    free(candidate);
    return comparison;
}

as_comparison as_case_compare(const as_case *c, size_t metric, double alpha)
{
    return as_case_compare_as(c, metric, as_case_design(c), alpha);
}

as_spread as_case_spread(const as_case *c, as_arm_id arm, size_t metric)
{
    double *values = completed_values(&c->arms[arm], metric);
    const as_spread spread = as_find_spread((as_series){values, c->arms[arm].count});
    free(values);
    return spread;
}

static double mean_wall(const as_case *c, as_arm_id id)
{
    const size_t wall = as_case_find_metric(c, AS_WALL);
    const as_arm *arm = &c->arms[id];
    double seconds = wall == AS_NO_METRIC || arm->count == 0 ? NAN : 0;
    for (size_t i = 0; wall != AS_NO_METRIC && i < arm->count; i++)
        seconds += arm->values[wall][i] / (double)arm->count;
    return seconds;
}

double as_case_pair_seconds(const as_case *c)
{
    double seconds = mean_wall(c, AS_BASELINE) + mean_wall(c, AS_CANDIDATE);
    for (size_t i = 0; i < c->variant_count; i++)
        seconds += mean_wall(&c->variants[i], AS_CANDIDATE);
    return seconds;
}

double as_case_mean(const as_case *c, as_arm_id id, const char *name)
{
    const size_t metric = as_case_find_metric(c, name);
    const as_arm *arm = &c->arms[id];
    double sum = 0;
    double count = 0;
    for (size_t i = 0; metric != AS_NO_METRIC && i < arm->count; i++) {
        if (arm->runs[i].outcome == AS_COMPLETED && !isnan(arm->values[metric][i])) {
            sum += arm->values[metric][i];
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

static as_interval negated(as_interval interval)
{
    return (as_interval){-interval.high, -interval.low};
}

as_change as_change_in(const as_comparison *comparison, as_direction direction)
{
    const as_interval relative = {comparison->ratio.low - 1, comparison->ratio.high - 1};
    const bool is_mirrored = comparison->mean[AS_BASELINE] < 0;
    return (as_change){
        .fraction = (direction == AS_RISE) != is_mirrored ? relative : negated(relative),
        .amount = direction == AS_RISE ? comparison->difference : negated(comparison->difference),
    };
}

as_answer as_exceeds(const as_comparison *comparison, as_direction direction,
                     as_threshold threshold)
{
    const as_change change = as_change_in(comparison, direction);
    const bool is_relative = threshold.fraction > 0 && comparison->mean[AS_BASELINE] != 0;
    if (change.amount.low > threshold.amount &&
        (!is_relative || change.fraction.low > threshold.fraction))
        return AS_YES;
    if (change.amount.high <= threshold.amount ||
        (is_relative && change.fraction.high <= threshold.fraction))
        return AS_NO;
    return AS_UNSURE;
}
