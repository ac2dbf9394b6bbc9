/* The plots that every comparison has. */
#include "assay/judge/pool.h"
#include "assay/judge/thresholds.h"
#include "assay/report/compose.h"
#include "assay/report/plot.h"
#include "assay/stats/percentile.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdlib.h>

/* Of very many samples, an even selection is drawn. */
static void plot_samples(FILE *out, const as_case *c, size_t metric)
{
    as_plot p = {.title = "Samples of ",
                 .how_to_read =
                     "Each dot is one run, in order. A slope means drift, and a lone dot a stall.",
                 .names = {AS_ARM_ROLES[0], AS_ARM_ROLES[1]},
                 .x = as_empty_axis(c->is_paired ? "pair" : "sample", ""),
                 .y = as_empty_axis(c->metrics[metric].name, c->metrics[metric].unit)};
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const as_arm *samples = &c->arms[arm];
        for (size_t i = 0; i < samples->count; i += samples->count / AS_MOST_POINTS + 1) {
            if (samples->runs[i].outcome == AS_COMPLETED)
                as_add_point(&p, arm, (double)i + 1, samples->values[metric][i]);
        }
    }
    as_print_plot(out, &p);
}

/* The cumulative distribution needs no choice of bins, and so is honest with few samples. */
static void plot_distribution(FILE *out, const as_case *c, size_t metric)
{
    as_plot p = {.title = "Distribution of the samples",
                 .how_to_read = "Each line gives the share of runs at or below a value. A steep "
                                "line is a steady arm, and a gap between the lines is the change.",
                 .names = {AS_ARM_ROLES[0], AS_ARM_ROLES[1]},
                 .x = as_empty_axis(c->metrics[metric].name, c->metrics[metric].unit),
                 .y = {"", "%", {0, 100}},
                 .has_lines = true,
                 .has_fractional_x = true};
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const as_arm *samples = &c->arms[arm];
        double *sorted = as_allocate(samples->count, sizeof *sorted);
        size_t count = 0;
        for (size_t i = 0; i < samples->count; i++) {
            if (samples->runs[i].outcome == AS_COMPLETED && !isnan(samples->values[metric][i]))
                sorted[count++] = samples->values[metric][i];
        }
        as_sort_values(sorted, count);
        const size_t step = count / AS_MOST_POINTS + 1;
        for (size_t rank = (count + step - 1) % step; rank < count; rank += step)
            as_add_point(&p, arm, sorted[rank], 100 * (double)(rank + 1) / (double)count);
        free(sorted);
    }
    as_print_plot(out, &p);
}

static void plot_interval(FILE *out, const as_case *c, size_t metric)
{
    static const char *const guide_labels[] = {[AS_CLAIM_TIME] = "margin",
                                               [AS_CLAIM_MEMORY] = NULL,
                                               [AS_CLAIM_NO_REGRESSION] = "tolerance"};
    const as_metric *m = &c->metrics[metric];
    const as_comparison x = as_case_compare(c, metric, AS_ALPHA);
    const bool is_gate = c->plan.claim == AS_CLAIM_NO_REGRESSION;
    const as_threshold limit = is_gate ? as_tolerance(c, m->name) : as_margin(c, m->name);
    const double fraction = fmax(limit.fraction, limit.amount / fabs(x.mean[AS_BASELINE]));
    as_plot p = {.title = "95% interval of the change in ",
                 .how_to_read = "The middle dot is the estimate. A decision needs the "
                                "whole bar on one side of the dashed line.",
                 .x = {"candidate against baseline", "%", {0, 0}},
                 .y = {m->name, NULL, {-1, 1}},
                 .has_lines = true,
                 .guide_label = guide_labels[c->plan.claim],
                 .guide = 100 * (is_gate != as_is_higher_better(m) ? fraction : -fraction)};
    if (!isfinite(x.ratio.low + x.ratio.high + p.guide))
        return;
    const double ratios[] = {x.ratio.low, x.mean[AS_CANDIDATE] / x.mean[AS_BASELINE], x.ratio.high};
    for (size_t i = 0; i < 3; i++)
        as_add_point(&p, AS_CANDIDATE, 100 * (ratios[i] - 1), 0);
    as_print_plot(out, &p);
}

static as_plot memory_plot(const as_case *c, const char *title, as_axis x)
{
    return (as_plot){.title = title,
                     .how_to_read = "Lower is better. The distance from the top of a line to the "
                                    "limit, if there is one, is the headroom.",
                     .names = {AS_ARM_ROLES[0], AS_ARM_ROLES[1]},
                     .x = x,
                     .y = {"", AS_BYTES, {0, 0}},
                     .has_lines = true,
                     .guide_label = c->limit != AS_NO_LIMIT ? "limit" : NULL,
                     .guide = c->memory_budget};
}

static void plot_timeline(FILE *out, const as_case *c)
{
    as_plot p = memory_plot(c, "Memory over the run with the highest peak",
                            (as_axis){"time", AS_SECONDS, {0, 0}});
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *timeline = c->arms[arm].memory_timeline;
        for (size_t i = 0; i < json_array_size(timeline); i++)
            as_add_point(&p, arm, json_number_value(json_array_get(json_array_get(timeline, i), 0)),
                         json_number_value(json_array_get(json_array_get(timeline, i), 1)));
    }
    as_print_plot(out, &p);
}

static void plot_sweep(FILE *out, const as_case *sweep)
{
    as_plot p = memory_plot(sweep->steps, "Peak memory of the steps that completed",
                            as_empty_axis("step", ""));
    for (size_t i = 0; i < sweep->step_count; i++) {
        const as_case *step = &sweep->steps[i];
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            as_add_point(&p, arm, (double)i + 1,
                         as_case_spread(step, arm, as_host_pool(step).metric).most);
    }
    as_print_plot(out, &p);
}

void as_draw_case(FILE *out, const as_case *c, const as_verdict *verdict)
{
    const as_case *timed = verdict->timed ? verdict->timed : verdict->deciding;
    const size_t metric = as_case_find_metric(timed, as_plan_metric(&timed->plan));
    if (metric != AS_NO_METRIC) {
        plot_samples(out, timed, metric);
        plot_distribution(out, timed, metric);
        plot_interval(out, timed, metric);
    }
    plot_timeline(out, verdict->deciding);
    if (c->step_count > 0)
        plot_sweep(out, c);
}
