/* The configurations of a case with changes or workers, and weighted sums of their figures. Each
 * round runs every configuration, so a sum has one value a round, and is judged as a pair is. */
#ifndef AS_JUDGE_VARIANTS_H
#define AS_JUDGE_VARIANTS_H

#include "assay/judge/evidence.h"
#include "assay/judge/finding.h"

typedef struct {
    const as_case *c; /* The case, or one of its variants. */
    as_arm_id arm;
} as_configuration;

/* The baseline is the first, and the candidate the last. */
static inline size_t as_configuration_count(const as_case *c)
{
    return c->variant_count + AS_ARM_COUNT;
}

as_configuration as_configuration_at(const as_case *c, size_t index);

/* Its worker count, or its changes. */
const char *as_configuration_name(as_configuration configuration);

/* Whether it ran cleanly, gave the baseline's output, and has the baseline's settings. Its reason
 * calls the configuration the candidate. */
as_finding as_judge_configuration(const as_case *c, size_t index);

/* Compares the baseline with the baseline plus the sum. `weights` has one for each configuration,
 * and a round counts if all that have a weight completed it. */
as_comparison as_compare_sum(const as_case *c, const char *metric, const double *weights,
                             double alpha);

/* The same, for one configuration against the baseline. */
as_comparison as_compare_configuration(const as_case *c, const char *metric, size_t index,
                                       double alpha);

#endif
