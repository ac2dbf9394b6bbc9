#include "assay/stats/distributions.h"

#include <math.h>

enum { MOST_TERMS = 100000, BISECTIONS = 64 };

static double nonzero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function, from the continued fraction of DLMF 8.17.22, which
 * converges quickly below the mean. `rest` is 1 - x, given apart to keep its precision. */
static double beta_below_mean(double x, double rest, double a, double b)
{
    double fraction = 1;
    double numerators = 1;
    double denominators = 0;
    for (int n = 1; n < MOST_TERMS; n++) {
        const double m = floor(n / 2.0);
        const double term =
            (n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x / ((a + n - 1) * (a + n));
        denominators = 1 / nonzero(1 + term * denominators);
        numerators = nonzero(1 + term / numerators);
        fraction *= numerators * denominators;
        if (fabs(numerators * denominators - 1) < 1e-15)
            break;
    }
    const double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return exp(a * log(x) + b * log(rest) - log_beta) / (a * fraction);
}

/* The odds x/(1 - x) at which the beta distribution reaches `probability`. */
static double beta_quantile_odds(double probability, double a, double b)
{
    as_interval log_odds = {-80, 80};
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (log_odds.low + log_odds.high) / 2;
        const double x = 1 / (1 + exp(-middle));
        const double rest = 1 / (1 + exp(middle));
        const double reached = x < (a + 1) / (a + b + 2) ? beta_below_mean(x, rest, a, b)
                                                         : 1 - beta_below_mean(rest, x, b, a);
        *(reached < probability ? &log_odds.low : &log_odds.high) = middle;
    }
    return exp(log_odds.low);
}

double as_t_critical(double alpha, double degrees_of_freedom)
{
    return sqrt(degrees_of_freedom / beta_quantile_odds(alpha, degrees_of_freedom / 2, 0.5));
}

/* Newton's method on a convex tail, which approaches the root from below. */
double as_normal_critical(double alpha)
{
    double z = 0;
    double step = 1;
    while (step > 1e-9) {
        step = (erfc(z / M_SQRT2) - alpha) * sqrt(M_PI / 2) * exp(z * z / 2);
        z += step;
    }
    return z;
}

static double lowest_rate(size_t events, size_t trials, double tail)
{
    if (events == 0)
        return 0;
    const double odds = beta_quantile_odds(tail, (double)events, (double)(trials - events + 1));
    return odds / (1 + odds);
}

as_interval as_binomial_interval(size_t events, size_t trials, double alpha)
{
    return (as_interval){lowest_rate(events, trials, alpha / 2),
                         1 - lowest_rate(trials - events, trials, alpha / 2)};
}

double as_unseen_rate(size_t trials)
{
    return 1 - pow(0.05, 1 / (double)trials);
}
