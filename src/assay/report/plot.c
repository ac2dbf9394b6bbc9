#include "assay/report/plot.h"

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
    LEGEND_STEP = 120,
    NAME_WIDTH = 280,
    ROW_HEIGHT = 20
};

static void include(as_axis *a, double value)
{
    a->range = (as_interval){fmin(a->range.low, value), fmax(a->range.high, value)};
}

as_axis as_empty_axis(const char *label, const char *unit)
{
    return (as_axis){label, unit, {INFINITY, -INFINITY}};
}

void as_add_point(as_plot *p, size_t series, double x, double y)
{
    if (!isfinite(x + y) || p->count[series] == AS_MOST_POINTS)
        return;
    memcpy(p->points[series][p->count[series]++], (double[]){x, y}, 2 * sizeof(double));
    include(&p->x, x);
    include(&p->y, y);
}

/* Widens the range to round numbers, and returns the step between ticks. */
static double round_range(as_axis *a, double least_step)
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

static bool has_tick(const as_axis *a, double step, int index)
{
    return index < 10 && a->range.low + (index - 0.5) * step < a->range.high;
}

/* Never a negative zero. */
static double tick(const as_axis *a, double step, int index)
{
    return step * round(a->range.low / step + index) + 0.0;
}

static double x_at(const as_plot *p, double x)
{
    return LEFT +
           (WIDTH - LEFT - RIGHT) * (x - p->x.range.low) / (p->x.range.high - p->x.range.low);
}

static double y_at(const as_plot *p, double y)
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

static void print_rule(FILE *out, const as_plot *p, const char *style, bool is_vertical, double at)
{
    if (is_vertical)
        fprintf(out, "<path class=\"%s\" d=\"M%.1f %dV%d\"/>", style, x_at(p, at), TOP,
                HEIGHT - BOTTOM);
    else
        fprintf(out, "<path class=\"%s\" d=\"M%d %.1fH%d\"/>", style, LEFT, y_at(p, at),
                WIDTH - RIGHT);
}

static void print_axes(FILE *out, as_plot *p)
{
    const double x_step = round_range(&p->x, *p->x.unit || p->has_fractional_x ? 0 : 1);
    const double y_step = round_range(&p->y, 0);
    for (int i = 0; has_tick(&p->x, x_step, i); i++) {
        const double x = tick(&p->x, x_step, i);
        print_rule(out, p, "grid", true, x);
        print_label(out, x_at(p, x), HEIGHT - BOTTOM + 16, "middle", as_show(x, p->x.unit).text);
    }
    for (int i = 0; p->y.unit && has_tick(&p->y, y_step, i); i++) {
        const double y = tick(&p->y, y_step, i);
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

static void print_series(FILE *out, const as_plot *p, size_t series)
{
    fprintf(out, "<g class=\"arm%zu\">", series);
    if (p->y.unit && p->names[series])
        print_label(out, LEFT + LEGEND_STEP * (double)series, 14, "start", p->names[series]);
    fputs("<polyline points=\"", out);
    for (size_t i = 0; p->has_lines && i < p->count[series]; i++)
        fprintf(out, "%.1f,%.1f ", x_at(p, p->points[series][i][0]),
                y_at(p, p->points[series][i][1]));
    fputs("\"/>", out);
    for (size_t i = 0; i < p->count[series] && (!p->has_lines || p->count[series] <= 16); i++)
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>", x_at(p, p->points[series][i][0]),
                y_at(p, p->points[series][i][1]));
    fputs("</g>", out);
}

void as_print_plot(FILE *out, as_plot *p)
{
    size_t points = 0;
    for (size_t series = 0; series < AS_MOST_SERIES; series++)
        points += p->count[series];
    if (points == 0)
        return;
    if (p->guide_label)
        include(p->y.unit ? &p->y : &p->x, p->guide);
    fprintf(out, "<figure><figcaption>%s", p->title);
    as_print_html_text(out, p->y.label);
    fprintf(out, "</figcaption><svg role=\"img\" viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    print_axes(out, p);
    for (size_t series = 0; series < AS_MOST_SERIES; series++)
        print_series(out, p, series);
    as_end_figure(out, p->how_to_read);
}

static double place_on(const as_axis *a, double value)
{
    const double share = (value - a->range.low) / (a->range.high - a->range.low);
    return NAME_WIDTH + (2 * WIDTH - NAME_WIDTH - RIGHT) * fmin(fmax(share, 0), 1);
}

void as_print_intervals(FILE *out, const char *title, const char *unit, const as_interval_row *rows,
                        size_t count)
{
    as_axis x = {.unit = unit};
    for (const as_interval_row *row = rows; row < rows + count; row++) {
        const bool is_bounded = isfinite(row->value + row->interval.low + row->interval.high);
        include(&x, is_bounded ? row->interval.low : 0);
        include(&x, is_bounded ? row->interval.high : 0);
        include(&x, isfinite(row->value) ? row->value : 0);
    }
    const double step = round_range(&x, 0);
    const double bottom = ROW_HEIGHT * ((double)count + 0.5);
    fprintf(out, "<figure class=\"wide\"><figcaption>%s</figcaption>", title);
    fprintf(out, "<svg role=\"img\" viewBox=\"0 0 %d %.0f\">", 2 * WIDTH, bottom + ROW_HEIGHT);
    for (int i = 0; has_tick(&x, step, i); i++) {
        const double at = tick(&x, step, i);
        fprintf(out, "<path class=\"%s\" d=\"M%.1f 0V%.0f\"/>", at == 0 ? "guide" : "grid",
                place_on(&x, at), bottom);
        print_label(out, place_on(&x, at), bottom + 16, "middle", as_show(at, unit).text);
    }
    for (size_t i = 0; i < count; i++) {
        const double y = ROW_HEIGHT * ((double)i + 0.75);
        print_label(out, NAME_WIDTH - 10, y + 4, "end", rows[i].name);
        if (isfinite(rows[i].value))
            fprintf(out,
                    "<g class=\"arm1\"><polyline points=\"%.1f,%.1f %.1f,%.1f\"/>"
                    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\"/></g>",
                    place_on(&x, rows[i].interval.low), y, place_on(&x, rows[i].interval.high), y,
                    place_on(&x, rows[i].value), y);
    }
    as_end_figure(out, "Each dot is an estimate, and its bar the interval. A bar that crosses the "
                       "dashed line at zero shows no clear change.");
}
