/* Makes cases from options, with {NAME} replaced by each value of each parameter. */
#ifndef AS_CASES_CASES_H
#define AS_CASES_CASES_H

#include "assay/record/record.h"

enum { AS_MOST_CASES = 1000 };

/* `parameters` and `sweep` map names to lists of texts, and may be null. Each combination of the
 * parameters is a case. A sweep has one name, and makes each case into steps. */
ph_status as_add_cases(as_record *record, const json_t *options, const json_t *parameters,
                       const json_t *sweep, ph_error *error);

#endif
