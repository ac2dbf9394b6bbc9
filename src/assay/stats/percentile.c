#include "assay/stats/percentile.h"

#include <math.h>
#include <stdlib.h>

#define TAIL 0.025

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void as_sort_values(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
}

size_t as_values_needed(double fraction)
{
    return (size_t)ceil(log(TAIL) / log(fraction));
}

/* The largest k for which fewer than k events in `trials` have a chance of at most TAIL. The sum
 * starts where its terms are too small to matter. */
static size_t events_at_least(size_t trials, double rate)
{
    const double n = (double)trials;
    size_t k = (size_t)fmax(0, n * rate - 10 * sqrt(n * rate * (1 - rate)) - 20);
    for (double chance = 0;; k++) {
        const double x = (double)k;
        chance += exp(lgamma(n + 1) - lgamma(x + 1) - lgamma(n - x + 1) + x * log(rate) +
                      (n - x) * log1p(-rate));
        if (chance > TAIL)
            return k;
    }
}

as_percentile as_find_percentile(const double *sorted, size_t count, double fraction)
{
    const size_t below = count ? events_at_least(count, fraction) : 0;
    const size_t above = count ? events_at_least(count, 1 - fraction) : 0;
    if (below == 0 || above == 0)
        return (as_percentile){NAN, {NAN, NAN}};
    const size_t rank = (size_t)ceil(fraction * (double)count - 1e-9);
    return (as_percentile){sorted[rank - 1], {sorted[below - 1], sorted[count - above]}};
}
