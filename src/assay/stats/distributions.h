/* The distributions that intervals need. */
#ifndef AS_STATS_DISTRIBUTIONS_H
#define AS_STATS_DISTRIBUTIONS_H

#include <stddef.h>

typedef struct {
    double low;
    double high;
} as_interval;

/* The t that Student's distribution exceeds in size with probability `alpha`. */
double as_t_critical(double alpha, double degrees_of_freedom);

/* The same with unlimited degrees of freedom. */
double as_normal_critical(double alpha);

/* Clopper and Pearson's exact two-sided interval for a rate, for trials >= 1. */
as_interval as_binomial_interval(size_t events, size_t trials, double alpha);

/* The highest rate of an event that `trials` runs without it do not exclude, at 95%. */
double as_unseen_rate(size_t trials);

#endif
