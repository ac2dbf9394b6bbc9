/* Sentences that several reports share. Texts are to free(). */
#ifndef AS_REPORT_WORDING_H
#define AS_REPORT_WORDING_H

#include "assay/judge/verdict.h"
#include "assay/support/units.h"

/* "measured", "estimated", "stated", "simulated", "synthesised" or "missing". */
const char *as_evidence_label(const as_case *c, const as_metric *metric,
                              const as_comparison *comparison);

/* An arm's mean, or why it has none. */
as_shown as_show_mean(const as_case *c, as_arm_id arm, const as_metric *metric,
                      const as_comparison *comparison);

static inline const char *as_show_peak_phase(const as_case *c, as_arm_id arm)
{
    return c->arms[arm].peak_phase ? c->arms[arm].peak_phase : "not measured";
}

/* The warm-ups, samples, order and statistic. */
char *as_describe_method(const as_case *c);

/* The whole decision in one paragraph, in a fixed form. */
char *as_decision_paragraph(const as_case *c, const as_verdict *verdict);

typedef struct {
    char *command;    /* Null unless the case is unproven. */
    double seconds;   /* NaN if unknown. */
    as_remedy remedy; /* The verdict's, and a source for each metric that lacks one. */
} as_proposal;

/* The experiment that should settle an unproven case. */
as_proposal as_next_experiment(const as_case *c, const as_verdict *verdict);

/* Checks --stated against the interval, or if there is none, against the means. Null if nothing is
 * stated. */
char *as_check_stated(const as_case *c, bool *matches);

#endif
