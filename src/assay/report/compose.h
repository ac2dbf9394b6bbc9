/* Turns a record into a report, the verdict first. */
#ifndef AS_REPORT_COMPOSE_H
#define AS_REPORT_COMPOSE_H

#include "assay/report/document.h"

/* The document borrows the record and the verdicts. */
as_document as_compose(const as_judgement *judged);

extern const char *const AS_DECISION_HEADLINES[AS_DECISION_COUNT];

/* overview.c: the indices of the cases, to free(), and the summary that goes before their reports.
 */
size_t *as_order_worst_first(const as_judgement *judged);
void as_add_overview(as_document *document, const as_judgement *judged, const size_t *order,
                     const as_document *cases);

/* next_step.c: adds nothing unless the case is unproven. */
void as_add_next_step(as_document *document, const as_case *c, const as_verdict *verdict);

/* Parts of a case's report, from tables.c and notes.c. */
void as_add_requirements(as_document *document, const as_verdict *verdict);
void as_add_method_notes(as_document *document, const as_verdict *verdict);
void as_add_metric_table(as_document *document, const as_case *c, bool is_complete);
void as_add_spread_table(as_document *document, const as_case *c);
void as_add_outcome_table(as_document *document, const as_case *c);
void as_add_lifecycle_table(as_document *document, const as_case *c);
void as_add_sweep_table(as_document *document, const as_case *sweep);
void as_add_condition_table(as_document *document, const as_case *c);
void as_add_notes(as_document *document, const as_verdict *verdict);
void as_add_single_arm_notes(as_document *document, const as_case *c);

/* A statement that each arm may make. An absent one is shown only if it is expected. */
void as_add_stated(as_document *document, const char *title, const char *const texts[AS_ARM_COUNT],
                   bool is_expected);

/* Why any of the configurations cannot be set beside the baseline. */
void as_add_incomparable(as_document *document, const as_case *c);

/* case_plots.c: the samples, the interval, memory over time and the sweep, where there are any. */
as_drawing as_draw_case;
/* load_plots.c */
as_drawing as_draw_load;

/* Each of these adds nothing to a case that lacks its subject, and takes one arm or two. A summary
 * is for the terminal too, and details are not. */
void as_add_phase_summary(as_document *document, const as_case *c);
void as_add_phase_details(as_document *document, const as_case *c);
void as_add_profile_summary(as_document *document, const as_case *c);
void as_add_profile_details(as_document *document, const as_case *c);
void as_add_service_summary(as_document *document, const as_case *c);
void as_add_service_details(as_document *document, const as_case *c);
void as_add_load(as_document *document, const as_case *c);
void as_add_attribution(as_document *document, const as_case *c);
void as_add_attribution_details(as_document *document, const as_case *c);
void as_add_scaling_summary(as_document *document, const as_case *c);
void as_add_scaling_details(as_document *document, const as_case *c);
void as_add_statement(as_document *document, const as_case *c);
void as_add_device_notes(as_document *document, const as_case *c);

#endif
