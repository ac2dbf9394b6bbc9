#include "assay/judge/figures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* From this factor on, a percentage is harder to picture than the factor is. */
#define LARGE_FACTOR 1.5

bool as_is_time(const as_metric *metric)
{
    return strcmp(metric->unit, AS_SECONDS) == 0 && !as_is_higher_better(metric);
}

static double reach_of(as_interval interval)
{
    return (interval.high - interval.low) / 2;
}

as_phrase as_show_percent_interval(as_interval fractions)
{
    as_phrase phrase = {"unbounded"};
    const double reach = reach_of(fractions);
    /* The slack keeps a bound that is already round from moving a whole step. */
    const double step = pow(10, -2 - as_percent_decimals(reach));
    const double slack = reach > 0 ? 1e-6 : 0.5;
    if (isfinite(reach))
        snprintf(phrase.text, sizeof phrase.text, "%.30s to %.30s",
                 as_round_percent(step * floor(fractions.low / step + slack), reach).text,
                 as_round_percent(step * ceil(fractions.high / step - slack), reach).text);
    return phrase;
}

static as_phrase describe_factor(const as_metric *metric, const as_comparison *x)
{
    const double ratio = x->mean[AS_CANDIDATE] / x->mean[AS_BASELINE];
    const double factor = fmax(ratio, 1 / ratio);
    as_phrase phrase = {""};
    if (!(x->mean[AS_BASELINE] > 0 && isfinite(factor) && factor >= LARGE_FACTOR) ||
        (ratio < 1 && !as_is_time(metric)))
        return phrase;
    const char *quality = !as_is_time(metric) ? "high" : ratio < 1 ? "fast" : "slow";
    snprintf(phrase.text, sizeof phrase.text,
             factor < 10    ? "%.1f times as %s"
             : factor < 1e9 ? "%.0f times as %s"
                            : "%.2g times as %s",
             factor, quality);
    return phrase;
}

as_figures as_round_comparison(const as_metric *metric, const as_comparison *x)
{
    const double change = x->mean[AS_CANDIDATE] - x->mean[AS_BASELINE];
    const double reach = reach_of(x->difference);
    as_figures figures = {.mean = {as_round_value(x->mean[AS_BASELINE], metric->unit, reach),
                                   as_round_value(x->mean[AS_CANDIDATE], metric->unit, reach)}};
    if (isnan(change))
        return figures;
    figures.amount = as_round_change(change, metric->unit, reach);
    if (x->mean[AS_BASELINE] == 0)
        return figures;
    const double scale = fabs(x->mean[AS_BASELINE]);
    const as_interval fractions = as_change_in(x, AS_RISE).fraction;
    const bool is_bounded = isfinite(reach_of(fractions));
    figures.percent =
        as_round_percent(change / scale, is_bounded ? reach_of(fractions) : reach / scale);
    if (x->count[AS_BASELINE] > 1 && x->count[AS_CANDIDATE] > 1)
        figures.interval = as_show_percent_interval(fractions);
    figures.factor = describe_factor(metric, x);
    return figures;
}

as_clause as_describe_change(const as_case *c, size_t metric)
{
    const as_comparison x = as_case_compare(c, metric, AS_ALPHA);
    const as_figures f = as_round_comparison(&c->metrics[metric], &x);
    const char *name = c->metrics[metric].name;
    as_clause clause;
    if (*f.factor.text || !*f.percent.text)
        snprintf(clause.text, sizeof clause.text, "%.40s goes from %s to %s%s%s%s", name,
                 f.mean[AS_BASELINE].text, f.mean[AS_CANDIDATE].text, *f.factor.text ? " (" : "",
                 f.factor.text, *f.factor.text ? ")" : "");
    else
        snprintf(clause.text, sizeof clause.text, "%.40s changes by %s, %s of the baseline's %s",
                 name, f.amount.text, f.percent.text, f.mean[AS_BASELINE].text);
    return clause;
}

as_phrase as_describe_threshold(as_threshold threshold, const char *unit, const char *joint)
{
    as_phrase phrase;
    const as_shown amount = as_show(threshold.amount, unit);
    if (threshold.amount == 0)
        snprintf(phrase.text, sizeof phrase.text, "%.4g%%", 100 * threshold.fraction);
    else if (threshold.fraction == 0)
        snprintf(phrase.text, sizeof phrase.text, "%s", amount.text);
    else
        snprintf(phrase.text, sizeof phrase.text, "%.4g%% %.8s %.40s", 100 * threshold.fraction,
                 joint, amount.text);
    return phrase;
}
