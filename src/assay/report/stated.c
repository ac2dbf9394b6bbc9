/* Checks a figure that someone claims against the samples. */
#include "assay/plan/stated.h"
#include "assay/judge/figures.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <string.h>

/* The ratios of candidate to baseline that a statement allows, if it means a rise or else a fall.
 */
static as_interval allowed_ratios(const as_statement *s, bool is_rise, bool is_speed)
{
    const as_interval size = {fmax(0, s->size - s->rounding), s->size + s->rounding};
    if (s->kind == AS_STATED_FACTOR)
        return is_rise ? size : (as_interval){1 / size.high, 1 / size.low};
    if (is_rise)
        return (as_interval){1 + size.low, 1 + size.high};
    return is_speed ? (as_interval){1 / (1 + size.high), 1 / (1 + size.low)}
                    : (as_interval){1 - size.high, 1 - size.low};
}

static bool overlaps(as_interval a, as_interval b)
{
    return a.low <= b.high && b.low <= a.high;
}

static bool is_bounded(const as_comparison *x)
{
    return isfinite(x->ratio.low + x->ratio.high);
}

static bool agrees(const as_statement *s, const as_comparison *x, bool is_rise, bool is_speed)
{
    const double change = x->mean[AS_CANDIDATE] - x->mean[AS_BASELINE];
    const double ratio = x->mean[AS_CANDIDATE] / x->mean[AS_BASELINE];
    if (s->kind != AS_STATED_SECONDS)
        return overlaps(allowed_ratios(s, is_rise, is_speed),
                        is_bounded(x) ? x->ratio : (as_interval){ratio, ratio});
    const double stated = is_rise ? s->size : -s->size;
    return overlaps((as_interval){stated - s->rounding, stated + s->rounding},
                    is_bounded(x) ? x->difference : (as_interval){change, change});
}

/* A bare factor claims a gain. A bare percentage or time claims only a size. */
static bool means_rise(const as_statement *s, const as_metric *metric, const as_comparison *x)
{
    if (s->way == AS_STATED_LOWER || s->way == AS_STATED_HIGHER)
        return s->way == AS_STATED_HIGHER;
    if (s->way == AS_STATED_EITHER_WAY && s->kind != AS_STATED_FACTOR)
        return x->mean[AS_CANDIDATE] > x->mean[AS_BASELINE];
    return (s->way == AS_STATED_WORSE) != as_is_higher_better(metric);
}

char *as_check_stated(const as_case *c, bool *matches)
{
    const char *stated = c->plan.stated;
    as_statement s;
    *matches = false;
    if (!stated || !as_parse_statement(&s, stated))
        return NULL;
    const size_t index = as_case_find_metric(c, as_plan_metric(&c->plan));
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (index == AS_NO_METRIC || isnan(x.mean[AS_BASELINE] + x.mean[AS_CANDIDATE]))
        return as_format("The stated %s cannot be checked, as an arm has no value.", stated);
    const as_metric *metric = &c->metrics[index];
    if (s.kind == AS_STATED_SECONDS && strcmp(metric->unit, AS_SECONDS) != 0)
        return as_format("Mismatch: the stated %s is a time, and %s is not.", stated, metric->name);
    const bool is_rise = means_rise(&s, metric, &x);
    const bool fits_share = agrees(&s, &x, is_rise, false);
    /* "50% faster" may also mean half as much again in the same time. */
    const bool fits_speed =
        !fits_share && !is_rise && as_is_time(metric) && agrees(&s, &x, is_rise, true);
    *matches = fits_share || (fits_speed && s.way == AS_STATED_BETTER);
    const char *reading = !fits_speed ? ""
                          : *matches  ? ", read as a gain in speed,"
                                      : " fits the gain in speed, but as a change in time it";
    const as_figures f = as_round_comparison(metric, &x);
    return as_format("%s stated %s%s %s, which give %s, or %s of the baseline%s%s%s%s%s.",
                     *matches ? "The" : "Mismatch: the", stated, reading,
                     *matches ? "agrees with the raw values" : "is not supported by the raw values",
                     f.amount.text, *f.percent.text ? f.percent.text : "no share",
                     is_bounded(&x) ? " (95% interval: " : "",
                     is_bounded(&x) ? f.interval.text : "", is_bounded(&x) ? ")" : "",
                     *f.factor.text ? ", so the candidate is " : "", f.factor.text);
}
