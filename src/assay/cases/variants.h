/* A plan with changes or workers has one command, which is filled in for each configuration. The
 * first is the case's baseline: no change, or the fewest workers. The last is its candidate. Those
 * between them are its variants. */
#ifndef AS_CASES_VARIANTS_H
#define AS_CASES_VARIANTS_H

#include "assay/record/record.h"

enum { AS_MOST_CHANGES = 16, AS_MOST_FACTORIAL_CHANGES = 6 };

/* Bit i is on if the plan's change i is. */
typedef unsigned as_change_set;

bool as_declares_variants(const json_t *options);

ph_status as_add_case_with_variants(as_record *record, as_case **added, const json_t *options,
                                    ph_error *error);

/* "none", or the names with + between them, to free(). */
char *as_name_changes(const as_plan *plan, as_change_set set);

static inline as_change_set as_all_changes(const as_plan *plan)
{
    const size_t count = json_array_size(plan->changes);
    return count <= AS_MOST_CHANGES ? (1U << count) - 1 : 0;
}

#endif
