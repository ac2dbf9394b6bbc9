#include "assay/judge/rules.h"
#include "assay/report/html.h"
#include "assay/support/units.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 500,
    HEIGHT = 250,
    LEFT = 78,
    RIGHT = 30,
    TOP = 26,
    BOTTOM = 42,
    MOST_POINTS = 1000
};

typedef struct {
    const char *label;
    const char *unit; /* Null for an axis without ticks. */
    as_interval range;
} axis;

typedef struct {
    const char *title;
    axis x;
    axis y;
    bool has_lines;
    const char *guide_label; /* Of a dashed line: vertical if the y axis has no ticks. */
    double guide;
    size_t count[AS_ARM_COUNT];
    double points[AS_ARM_COUNT][MOST_POINTS][2];
} plot;

static void include(axis *a, double value)
{
    a->range = (as_interval){fmin(a->range.low, value), fmax(a->range.high, value)};
}

static axis empty_axis(const char *label, const char *unit)
{
    return (axis){label, unit, {INFINITY, -INFINITY}};
}

static void add_point(plot *p, size_t arm, double x, double y)
{
    if (!isfinite(x + y) || p->count[arm] == MOST_POINTS)
        return;
    memcpy(p->points[arm][p->count[arm]++], (double[]){x, y}, 2 * sizeof(double));
    include(&p->x, x);
    include(&p->y, y);
}

/* Widens the range to round numbers, and returns the step between ticks. */
static double round_range(axis *a, double least_step)
{
    const double span = a->range.high - a->range.low;
    const double rough = fmax(least_step, (span > 0 ? span : fabs(a->range.high) + 1e-9) / 4);
    const double decade = pow(10, floor(log10(rough)));
    const double decimal = decade * (rough <= decade       ? 1
                                     : rough <= 2 * decade ? 2
                                     : rough <= 5 * decade ? 5
                                                           : 10);
    const double step =
        a->unit && strcmp(a->unit, AS_BYTES) == 0 ? exp2(ceil(log2(rough))) : decimal;
    a->range.low = step * floor(a->range.low / step);
    a->range.high = fmax(a->range.low + step, step * ceil(a->range.high / step));
    return step;
}

static double x_at(const plot *p, double x)
{
    return LEFT +
           (WIDTH - LEFT - RIGHT) * (x - p->x.range.low) / (p->x.range.high - p->x.range.low);
}

static double y_at(const plot *p, double y)
{
    return TOP +
           (HEIGHT - TOP - BOTTOM) * (p->y.range.high - y) / (p->y.range.high - p->y.range.low);
}

static void print_label(FILE *out, double x, double y, const char *anchor, const char *text)
{
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    as_print_html_text(out, text);
    fputs("</text>", out);
}

static void print_rule(FILE *out, const plot *p, const char *style, bool is_vertical, double at)
{
    if (is_vertical)
        fprintf(out, "<path class=\"%s\" d=\"M%.1f %dV%d\"/>", style, x_at(p, at), TOP,
                HEIGHT - BOTTOM);
    else
        fprintf(out, "<path class=\"%s\" d=\"M%d %.1fH%d\"/>", style, LEFT, y_at(p, at),
                WIDTH - RIGHT);
}

static void print_axes(FILE *out, plot *p)
{
    const double x_step = round_range(&p->x, *p->x.unit ? 0 : 1);
    const double y_step = round_range(&p->y, 0);
    for (int i = 0; i < 10 && p->x.range.low + (i - 0.5) * x_step < p->x.range.high; i++) {
        const double x = x_step * round(p->x.range.low / x_step + i) + 0.0;
        print_rule(out, p, "grid", true, x);
        print_label(out, x_at(p, x), HEIGHT - BOTTOM + 16, "middle", as_show(x, p->x.unit).text);
    }
    for (int i = 0; p->y.unit && i < 10 && p->y.range.low + (i - 0.5) * y_step < p->y.range.high;
         i++) {
        const double y = y_step * round(p->y.range.low / y_step + i) + 0.0;
        print_rule(out, p, "grid", false, y);
        print_label(out, LEFT - 6, y_at(p, y) + 4, "end", as_show(y, p->y.unit).text);
    }
    print_label(out, (LEFT + WIDTH - RIGHT) / 2.0, HEIGHT - 6, "middle", p->x.label);
    if (p->guide_label) {
        print_rule(out, p, "guide", !p->y.unit, p->guide);
        print_label(out, p->y.unit ? WIDTH - RIGHT : x_at(p, p->guide),
                    (p->y.unit ? y_at(p, p->guide) : TOP) - 5, p->y.unit ? "end" : "middle",
                    p->guide_label);
    }
}

static void print_series(FILE *out, const plot *p, size_t arm)
{
    fprintf(out, "<g class=\"arm%zu\">", arm);
    if (p->y.unit)
        print_label(out, LEFT + 80.0 * (double)arm, 14, "start", AS_ARM_ROLES[arm]);
    fputs("<polyline points=\"", out);
    for (size_t i = 0; p->has_lines && i < p->count[arm]; i++)
        fprintf(out, "%.1f,%.1f ", x_at(p, p->points[arm][i][0]), y_at(p, p->points[arm][i][1]));
    fputs("\"/>", out);
    for (size_t i = 0; i < p->count[arm] && (!p->has_lines || p->count[arm] <= 16); i++)
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>", x_at(p, p->points[arm][i][0]),
                y_at(p, p->points[arm][i][1]));
    fputs("</g>", out);
}

static void print_plot(FILE *out, plot *p)
{
    if (p->count[AS_BASELINE] + p->count[AS_CANDIDATE] == 0)
        return;
    if (p->guide_label)
        include(p->y.unit ? &p->y : &p->x, p->guide);
    fprintf(out, "<figure><figcaption>%s", p->title);
    as_print_html_text(out, p->y.label);
    fprintf(out, "</figcaption><svg role=\"img\" viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    print_axes(out, p);
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        print_series(out, p, arm);
    fputs("</svg></figure>\n", out);
}

/* Of very many samples, an even selection is drawn. */
static void plot_samples(FILE *out, const as_case *c, size_t metric)
{
    plot p = {.title = "Samples of ",
              .x = empty_axis(c->is_paired ? "pair" : "sample", ""),
              .y = empty_axis(c->metrics[metric].name, c->metrics[metric].unit)};
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const as_arm *samples = &c->arms[arm];
        for (size_t i = 0; i < samples->count; i += samples->count / MOST_POINTS + 1) {
            if (samples->runs[i].outcome == AS_COMPLETED)
                add_point(&p, arm, (double)i + 1, samples->values[metric][i]);
        }
    }
    print_plot(out, &p);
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
    plot p = {.title = "95% interval of the change in ",
              .x = {"candidate against baseline", "%", {0, 0}},
              .y = {m->name, NULL, {-1, 1}},
              .has_lines = true,
              .guide_label = guide_labels[c->plan.claim],
              .guide = 100 * (is_gate != m->is_higher_better ? fraction : -fraction)};
    if (!isfinite(x.ratio.low + x.ratio.high + p.guide))
        return;
    const double ratios[] = {x.ratio.low, x.mean[AS_CANDIDATE] / x.mean[AS_BASELINE], x.ratio.high};
    for (size_t i = 0; i < 3; i++)
        add_point(&p, AS_CANDIDATE, 100 * (ratios[i] - 1), 0);
    print_plot(out, &p);
}

static plot memory_plot(const as_case *c, const char *title, axis x)
{
    return (plot){.title = title,
                  .x = x,
                  .y = {"", AS_BYTES, {0, 0}},
                  .has_lines = true,
                  .guide_label = c->limit != AS_NO_LIMIT ? "limit" : NULL,
                  .guide = c->memory_budget};
}

static void plot_timeline(FILE *out, const as_case *c)
{
    plot p = memory_plot(c, "Memory over the run with the highest peak",
                         (axis){"time", AS_SECONDS, {0, 0}});
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *timeline = c->arms[arm].memory_timeline;
        for (size_t i = 0; i < json_array_size(timeline); i++)
            add_point(&p, arm, json_number_value(json_array_get(json_array_get(timeline, i), 0)),
                      json_number_value(json_array_get(json_array_get(timeline, i), 1)));
    }
    print_plot(out, &p);
}

static void plot_sweep(FILE *out, const as_case *sweep)
{
    plot p = memory_plot(sweep->steps, "Peak memory of the steps that completed",
                         empty_axis("step", ""));
    for (size_t i = 0; i < sweep->step_count; i++) {
        const as_case *step = &sweep->steps[i];
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            add_point(&p, arm, (double)i + 1,
                      as_case_spread(step, arm, as_case_find_metric(step, AS_MEMORY)).most);
    }
    print_plot(out, &p);
}

void as_print_plots(FILE *out, const as_case *c, const as_verdict *verdict)
{
    const as_case *timed = verdict->timed ? verdict->timed : verdict->deciding;
    const size_t metric = as_case_find_metric(timed, as_plan_metric(&timed->plan));
    fputs("<h2>Plots</h2>\n<div class=\"plots\">\n", out);
    if (metric != AS_NO_METRIC) {
        plot_samples(out, timed, metric);
        plot_interval(out, timed, metric);
    }
    plot_timeline(out, verdict->deciding);
    if (c->step_count > 0)
        plot_sweep(out, c);
    fputs("</div>", out);
}
