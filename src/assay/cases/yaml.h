/* Plans in YAML. docs/assay/plans.md describes them. */
#ifndef AS_CASES_YAML_H
#define AS_CASES_YAML_H

#include "assay/record/record.h"

enum { AS_PLAN_VERSION = 1 };

typedef struct {
    const char *name;
    const char *bytes;
    size_t size;
} as_plan_text;

/* Adds the plan's cases to the record. Their options lie over `defaults` and under `overrides`.
 * A fault is named by its line. */
ph_status as_read_yaml_plan(as_record *record, as_plan_text text, const json_t *defaults,
                            const json_t *overrides, ph_error *error);

#endif
