/* Compares the means of two arms. The estimate is a ratio of arithmetic means, so that it stands
 * for total cost, and can be recomputed from the printed figures. */
#ifndef AS_STATS_COMPARISON_H
#define AS_STATS_COMPARISON_H

#include "assay/stats/distributions.h"

typedef enum { AS_BASELINE, AS_CANDIDATE, AS_ARM_COUNT } as_arm_id;

typedef enum {
    AS_SEQUENTIAL, /* Paired. A confidence sequence, which stays valid however often it is read. */
    AS_FIXED,      /* Paired. Student's interval, for a count that was declared beforehand. */
    AS_UNPAIRED,   /* Welch's interval. */
    AS_POOLED, /* Unpaired. Student's interval, which is exact if the arms have equal variances. */
} as_design;

/* NaN marks a missing value. A pair with one is left out. */
typedef struct {
    const double *values;
    size_t count;
} as_series;

/* Intervals are two-sided, and infinite where the data cannot bound them. */
typedef struct {
    size_t count[AS_ARM_COUNT];
    double mean[AS_ARM_COUNT];      /* NaN without values. */
    double deviation[AS_ARM_COUNT]; /* Of one sample. NaN with fewer than two. */
    as_interval difference;         /* Candidate minus baseline. */
    as_interval ratio;              /* Candidate over baseline, by Fieller's theorem. */
} as_comparison;

as_comparison as_compare(const as_series arms[AS_ARM_COUNT], as_design design, double alpha);

/* The k for which mean +- sqrt(k * variance) is the Gaussian-mixture t confidence sequence, with
 * the variance divided by n. Infinite for too few samples. */
double as_sequence_factor(size_t count, double alpha);

typedef struct {
    size_t count;
    double mean;
    double least;
    double median;
    double most;
    size_t outliers; /* Beyond three interquartile ranges from the quartiles. They stay in. */
} as_spread;

as_spread as_find_spread(as_series series);

#endif
