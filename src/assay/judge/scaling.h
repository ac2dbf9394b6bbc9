/* How a case's speed and cost go with its count of workers. */
#ifndef AS_JUDGE_SCALING_H
#define AS_JUDGE_SCALING_H

#include "assay/judge/variants.h"

/* NaN where not measured. */
typedef struct {
    as_configuration configuration;
    double workers;
    double ideal;    /* Its workers over the baseline's: the speed-up of a linear model. */
    double speed_up; /* With a growing workload, in work done a second. */
    as_interval speed_up_interval; /* Corrected for the number of counts. */
    double reserved_core_seconds;  /* Wall time, times one core for each worker. */
    bool is_comparable;            /* If not, there is no speed-up. */
} as_scaling_point;

/* The judged metric if that is a time or a rate, and otherwise the end-to-end cost. */
const char *as_speed_metric(const as_case *c);

as_scaling_point as_scaling_at(const as_case *c, size_t index);

/* Every count runs the same program, so a fault at any of them is the case's. */
as_finding as_judge_worker_counts(const as_case *c);

#endif
