/* Reports for programs. */
#ifndef AS_REPORT_DATA_H
#define AS_REPORT_DATA_H

#include "assay/judge/verdict.h"

#include <stdio.h>

/* The record, with each case's decision and statistics added. */
void as_render_json(FILE *out, const as_judgement *judged);

/* Lists for a case's results, or null for a case without changes, or without workers. */
json_t *as_encode_effects(const as_case *c);
json_t *as_encode_scaling(const as_case *c);

/* A row for each metric of each case. */
void as_render_csv(FILE *out, const as_judgement *judged);

#endif
