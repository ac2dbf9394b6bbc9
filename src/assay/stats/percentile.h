/* Percentiles of many values, such as latencies. */
#ifndef AS_STATS_PERCENTILE_H
#define AS_STATS_PERCENTILE_H

#include "assay/stats/distributions.h"

typedef struct {
    double value; /* NaN where the count cannot bound it on both sides, like the interval. */
    as_interval interval;
} as_percentile;

void as_sort_values(double *values, size_t count);

/* By nearest rank, with the 95% interval between two order statistics, which assumes independent
 * values. `fraction` is from 0.5 up to, but not including, 1. */
as_percentile as_find_percentile(const double *sorted, size_t count, double fraction);

/* The fewest values that give this percentile: 6 for p50, 36 for p90 and 368 for p99. */
size_t as_values_needed(double fraction);

#endif
