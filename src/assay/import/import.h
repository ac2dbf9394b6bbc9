/* Makes a record from what other tools measured. docs/assay/import.md describes the formats. */
#ifndef AS_IMPORT_IMPORT_H
#define AS_IMPORT_IMPORT_H

#include "assay/import/batch.h"
#include "base/input.h"

/* Adds a file's samples to a side, in whichever format the content shows. */
ph_status as_import_file(as_side *side, const ph_input *input, ph_error *error);

/* Adds a case for each two batches that belong together. If the baseline's side has both arms, the
 * candidate's is empty. */
ph_status as_import_cases(as_record *record, const as_side sides[AS_ARM_COUNT],
                          const json_t *options, ph_error *error);

#endif
