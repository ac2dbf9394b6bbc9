/* Prints one 95% interval, for test_scipy.py.
 *
 *   print_interval binomial EVENTS TRIALS
 *   print_interval percentile COUNT FRACTION    (of the values 1 to COUNT)
 *   print_interval paired|welch|pooled BASELINE_COUNT BASELINE... CANDIDATE...
 */
#include "assay/stats/comparison.h"
#include "assay/stats/percentile.h"
#include "assay/support/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static as_interval find_ranks(size_t count, double fraction)
{
    double *ranks = as_allocate(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = (double)i + 1;
    const as_interval interval = as_find_percentile(ranks, count, fraction).interval;
    free(ranks);
    return interval;
}

static as_interval find_interval(const char *kind, const double *numbers, size_t count)
{
    const size_t first = (size_t)numbers[0];
    if (strcmp(kind, "binomial") == 0)
        return as_binomial_interval(first, (size_t)numbers[1], 0.05);
    if (strcmp(kind, "percentile") == 0)
        return find_ranks(first, numbers[1]);
    const as_series arms[] = {{numbers + 1, first}, {numbers + 1 + first, count - 1 - first}};
    const as_design unpaired = strcmp(kind, "pooled") == 0 ? AS_POOLED : AS_UNPAIRED;
    return as_compare(arms, strcmp(kind, "paired") == 0 ? AS_FIXED : unpaired, 0.05).difference;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    const size_t count = (size_t)argc - 2;
    double *numbers = as_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtod(argv[i + 2], NULL);
    const as_interval interval = find_interval(argv[1], numbers, count);
    printf("%.17g %.17g\n", interval.low, interval.high);
    free(numbers);
    return EXIT_SUCCESS;
}
