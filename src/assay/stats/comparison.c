#include "assay/stats/comparison.h"

#include "assay/stats/percentile.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <stdlib.h>

/* With fewer, the quartiles can be so close that half of the samples would be outliers. */
enum { FEWEST_FOR_QUARTILES = 8 };

static const as_interval UNBOUNDED = {-INFINITY, INFINITY};

/* Welford's running mean and sum of squared deviations. */
typedef struct {
    double count;
    double mean;
    double squares;
} moments;

static void add(moments *m, double value)
{
    const double step = value - m->mean;
    m->mean += step / ++m->count;
    m->squares += step * (value - m->mean);
}

double as_sequence_factor(size_t count, double alpha)
{
    const double n = (double)count;
    const double q = count ? pow(alpha * alpha / (n + 1), 1 / n) : 0;
    const double denominator = q * (n + 1) - 1;
    return denominator > 0 ? (n + 1) * (1 - q) / denominator : INFINITY;
}

/* The arguments are the squared half-widths for the baseline, the candidate and their difference.
 * The ratios kept are those r for which the interval of candidate - r * baseline holds zero. */
static void set_intervals(as_comparison *c, double of_a, double of_b, double of_difference)
{
    const double a = c->mean[AS_BASELINE];
    const double b = c->mean[AS_CANDIDATE];
    if (!isfinite(of_a + of_b + of_difference))
        return;
    c->difference = (as_interval){b - a - sqrt(of_difference), b - a + sqrt(of_difference)};
    const double shared = (of_a + of_b - of_difference) / 2;
    const double leading = a * a - of_a;
    if (leading <= 0)
        return;
    /* y^2 - xz, expanded so that the large terms cancel exactly. */
    const double discriminant =
        a * a * of_b + b * b * of_a - 2 * a * b * shared + shared * shared - of_a * of_b;
    const double reach = sqrt(fmax(0, discriminant));
    if (isfinite(discriminant))
        c->ratio =
            (as_interval){(a * b - shared - reach) / leading, (a * b - shared + reach) / leading};
}

static as_comparison summarise(const moments arms[AS_ARM_COUNT])
{
    as_comparison c = {.difference = UNBOUNDED, .ratio = UNBOUNDED};
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const moments *m = &arms[arm];
        c.count[arm] = (size_t)m->count;
        c.mean[arm] = m->count > 0 ? m->mean : NAN;
        c.deviation[arm] = m->count > 1 ? sqrt(m->squares / (m->count - 1)) : NAN;
    }
    return c;
}

static moments moments_of(as_series series)
{
    moments m = {0};
    for (size_t i = 0; i < series.count; i++) {
        if (!isnan(series.values[i]))
            add(&m, series.values[i]);
    }
    return m;
}

static as_comparison compare_unpaired(const as_series arms[AS_ARM_COUNT], double alpha)
{
    const moments m[AS_ARM_COUNT] = {moments_of(arms[0]), moments_of(arms[1])};
    as_comparison c = summarise(m);
    if (m[0].count < 2 || m[1].count < 2)
        return c;
    const double u = m[0].squares / (m[0].count - 1) / m[0].count;
    const double v = m[1].squares / (m[1].count - 1) / m[1].count;
    const double share = u + v > 0 ? u / (u + v) : 1;
    const double freedom =
        1 / (share * share / (m[0].count - 1) + (1 - share) * (1 - share) / (m[1].count - 1));
    const double t = isfinite(freedom) ? as_t_critical(alpha, freedom) : INFINITY;
    set_intervals(&c, t * t * u, t * t * v, t * t * (u + v));
    return c;
}

static as_comparison compare_pooled(const as_series arms[AS_ARM_COUNT], double alpha)
{
    const moments m[AS_ARM_COUNT] = {moments_of(arms[0]), moments_of(arms[1])};
    as_comparison c = summarise(m);
    if (m[0].count < 2 || m[1].count < 2)
        return c;
    const double freedom = m[0].count + m[1].count - 2;
    const double spread =
        pow(as_t_critical(alpha, freedom), 2) * (m[0].squares + m[1].squares) / freedom;
    set_intervals(&c, spread / m[0].count, spread / m[1].count,
                  spread / m[0].count + spread / m[1].count);
    return c;
}

as_comparison as_compare(const as_series arms[AS_ARM_COUNT], as_design design, double alpha)
{
    if (design == AS_UNPAIRED || design == AS_POOLED)
        return (design == AS_POOLED ? compare_pooled : compare_unpaired)(arms, alpha);
    moments m[AS_ARM_COUNT] = {0};
    moments differences = {0};
    for (size_t i = 0; i < arms[0].count && i < arms[1].count; i++) {
        const double difference = arms[1].values[i] - arms[0].values[i];
        if (isnan(difference))
            continue;
        add(&m[0], arms[0].values[i]);
        add(&m[1], arms[1].values[i]);
        add(&differences, difference);
    }
    const double n = differences.count;
    if (n == 0) /* With no whole pair, each arm still has a mean of its own. */
        return summarise((moments[]){moments_of(arms[0]), moments_of(arms[1])});
    as_comparison c = summarise(m);
    if (n < 2)
        return c;
    const double k = design == AS_SEQUENTIAL ? as_sequence_factor((size_t)n, alpha)
                                             : pow(as_t_critical(alpha, n - 1), 2) / (n - 1);
    set_intervals(&c, k * m[0].squares / n, k * m[1].squares / n, k * differences.squares / n);
    return c;
}

as_spread as_find_spread(as_series series)
{
    as_spread spread = {0, NAN, NAN, NAN, NAN, 0};
    double *sorted = as_allocate(series.count, sizeof *sorted);
    size_t n = 0;
    for (size_t i = 0; i < series.count; i++) {
        if (!isnan(series.values[i]))
            sorted[n++] = series.values[i];
    }
    if (n > 0) {
        as_sort_values(sorted, n);
        const double median = sorted[(n - 1) / 2] / 2 + sorted[n / 2] / 2;
        spread = (as_spread){n, moments_of(series).mean, sorted[0], median, sorted[n - 1], 0};
        const as_interval quartiles = {sorted[n / 4], sorted[n - 1 - n / 4]};
        const double reach = 3 * (quartiles.high - quartiles.low);
        for (size_t i = 0; n >= FEWEST_FOR_QUARTILES && i < n; i++)
            spread.outliers +=
                sorted[i] < quartiles.low - reach || sorted[i] > quartiles.high + reach;
    }
    free(sorted);
    return spread;
}
