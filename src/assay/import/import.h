/* Makes a record from what other tools measured. docs/assay/import.md describes the formats. */
#ifndef AS_IMPORT_IMPORT_H
#define AS_IMPORT_IMPORT_H

#include "assay/import/batch.h"
#include "base/input.h"

/* Adds a file's samples to a side, in whichever format the content shows. */
ph_status as_import_file(as_side *side, const ph_input *input, ph_error *error);

/* Adds a file, or a folder of criterion's such as target/criterion. A folder's files are ignored
 * if they were written before `written_since`, which is a Unix time, or zero for all of them. */
ph_status as_import_path(as_side *side, const char *path, double written_since, ph_error *error);

/* Whether a word is a number with a unit, such as "55.4s" or "900ops/s". */
bool as_is_stated_sample(const char *word);

/* Adds such a word as one sample. */
ph_status as_import_stated(as_side *side, const char *word, ph_error *error);

/* Whether a word is a number without a unit, such as "100" or "55,4". */
bool as_is_bare_number(const char *word);

/* Adds a case for each two batches that belong together, and one with a doubt and no candidate's
 * samples for each batch that only the baseline has. If the baseline's side has both arms, the
 * candidate's is empty. The sides are not changed, so one may be a shallow copy of the other. */
ph_status as_import_cases(as_record *record, const as_side sides[AS_ARM_COUNT],
                          const json_t *options, ph_error *error);

#endif
