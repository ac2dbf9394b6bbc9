/* A comparison in words, with each number rounded to the precision that its interval supports. */
#ifndef AS_JUDGE_FIGURES_H
#define AS_JUDGE_FIGURES_H

#include "assay/judge/evidence.h"
#include "assay/support/units.h"

typedef struct {
    as_shown mean[AS_ARM_COUNT];
    as_shown amount;    /* The change, with its sign. Empty if an arm has no mean. */
    as_shown percent;   /* Likewise, and empty if the baseline's mean is zero. */
    as_phrase interval; /* Of that percentage. Empty for a single sample. */
    as_phrase factor;   /* Such as "2.1 times as fast". Empty unless the change is large. */
} as_figures;

as_figures as_round_comparison(const as_metric *metric, const as_comparison *x);

/* "-9.1% to -7.5%", rounded outwards, or "unbounded". */
as_phrase as_show_percent_interval(as_interval fractions);

typedef struct {
    char text[400];
} as_clause;

/* "wall changes by -4.6 s, -8.3% of the baseline's 55.5 s" */
as_clause as_describe_change(const as_case *c, size_t metric);

/* "1%", "5 ms", or both, with `joint` between them. */
as_phrase as_describe_threshold(as_threshold threshold, const char *unit, const char *joint);

/* Whether a fall in the metric is called faster, and a rise slower. */
bool as_is_time(const as_metric *metric);

#endif
