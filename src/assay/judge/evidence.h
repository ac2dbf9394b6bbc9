/* What a case's samples show, before any rule is applied. */
#ifndef AS_JUDGE_EVIDENCE_H
#define AS_JUDGE_EVIDENCE_H

#include "assay/record/record.h"

#define AS_ALPHA 0.05

enum {
    AS_FEWEST_FIXED_PAIRS = 3,
    AS_FEWEST_SEQUENTIAL_PAIRS = 6,
    AS_RELIABLE_RUNS = 10,
};

typedef struct {
    size_t runs;
    size_t with_outcome[AS_OUTCOME_COUNT];
    size_t with_sign[AS_SIGN_COUNT];
    size_t troubled;           /* Did not complete, or showed a sign. */
    size_t short_of_resources; /* Ran out of memory, or showed a sign. */
    as_run first_trouble;
} as_tally;

as_tally as_tally_arm(const as_arm *arm);

/* "exited with status 3", "ran out of memory", "reported a fallback". */
typedef struct {
    char text[80];
} as_phrase;

as_phrase as_describe_run(as_run run);

as_design as_case_design(const as_case *c);

/* These three use completed runs only: a failed run's time is no sample of anything. They accept
 * AS_NO_METRIC, and then find no values. */
as_comparison as_case_compare(const as_case *c, size_t metric, double alpha);
as_comparison as_case_compare_as(const as_case *c, size_t metric, as_design design, double alpha);
as_spread as_case_spread(const as_case *c, as_arm_id arm, size_t metric);

/* Of one arm's completed runs, whatever the other's did. NaN if none has the metric. */
double as_case_mean(const as_case *c, as_arm_id id, const char *name);

/* The mean wall time of a pair with its variants, failed runs included. NaN if unknown. */
double as_case_pair_seconds(const as_case *c);

typedef enum { AS_NO, AS_UNSURE, AS_YES } as_answer;

/* A change, positive in the direction asked about, as a fraction of the baseline and an amount. */
typedef struct {
    as_interval fraction;
    as_interval amount;
} as_change;

typedef enum { AS_FALL, AS_RISE } as_direction;

as_change as_change_in(const as_comparison *comparison, as_direction direction);

/* Whether the whole interval lies beyond the threshold, short of it, or neither. */
as_answer as_exceeds(const as_comparison *comparison, as_direction direction,
                     as_threshold threshold);

static inline as_direction as_improvement(const as_metric *metric)
{
    return as_is_higher_better(metric) ? AS_RISE : AS_FALL;
}

static inline as_direction as_worsening(const as_metric *metric)
{
    return as_is_higher_better(metric) ? AS_FALL : AS_RISE;
}

#endif
