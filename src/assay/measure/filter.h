/* {filter} in a suite's command, which selects the benchmarks that a round runs. */
#ifndef AS_MEASURE_FILTER_H
#define AS_MEASURE_FILTER_H

#include "assay/record/record.h"

#define AS_FILTER_PLACEHOLDER "{filter}"

/* The filter that selects these cases, in the syntax of their harness, to free(). It selects every
 * benchmark if `is_selected` is null, or if the harness has no filter that assay knows. */
char *as_make_filter(const as_record *record, const bool *is_selected);

/* The command with the filter in place of each placeholder, to free(). The filter is quoted so that
 * it stays text, whether the placeholder stands in quotes or not. */
char *as_fill_filter(const char *command, const char *filter);

#endif
