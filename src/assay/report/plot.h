/* A plot of points or lines, as inline SVG. */
#ifndef AS_REPORT_PLOT_H
#define AS_REPORT_PLOT_H

#include "assay/stats/distributions.h"

#include <stdbool.h>
#include <stdio.h>

enum { AS_MOST_SERIES = 4, AS_MOST_POINTS = 1000 };

typedef struct {
    const char *label;
    const char *unit;  /* Null for an axis without ticks. */
    as_interval range; /* It grows to hold the points. */
} as_axis;

typedef struct {
    const char *title; /* Our own words, which the y axis's label follows. */
    const char *how_to_read;
    as_axis x;
    as_axis y;
    bool has_lines;
    bool has_fractional_x;   /* Otherwise an x axis with no unit counts in whole numbers. */
    const char *guide_label; /* Of a dashed line: vertical if the y axis has no ticks. */
    double guide;
    const char *names[AS_MOST_SERIES];
    size_t count[AS_MOST_SERIES];
    double points[AS_MOST_SERIES][AS_MOST_POINTS][2];
} as_plot;

/* One that need not include zero. */
as_axis as_empty_axis(const char *label, const char *unit);

/* Ignores a point that is not finite, or has no room. */
void as_add_point(as_plot *p, size_t series, double x, double y);

/* Prints nothing for a plot with no points. */
void as_print_plot(FILE *out, as_plot *p);

typedef struct {
    char *name;
    double value; /* NaN for a row with nothing to show. */
    as_interval interval;
} as_interval_row;

/* Named intervals, one above another, against a line at zero. */
void as_print_intervals(FILE *out, const char *title, const char *unit, const as_interval_row *rows,
                        size_t count);

#endif
