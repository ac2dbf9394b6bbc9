/* One Go benchmark under two names: with and without its package, or with another -N. */
#ifndef AS_IMPORT_RENAMES_H
#define AS_IMPORT_RENAMES_H

#include "assay/import/batch.h"

/* A new object that maps the baseline's workloads to those of the candidate that are the same
 * benchmark under another name. `workloads` has each side's as its keys. */
json_t *as_find_renames(const as_side sides[AS_ARM_COUNT], json_t *const workloads[AS_ARM_COUNT]);

/* Says on their case how the names of two such batches differ. */
void as_note_rename(as_case *c, const as_side sides[AS_ARM_COUNT],
                    const as_batch *const arms[AS_ARM_COUNT]);

#endif
