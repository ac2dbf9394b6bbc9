/* A number that a program printed, perhaps with a unit after it. */
#ifndef AS_MEASURE_FIGURE_H
#define AS_MEASURE_FIGURE_H

#include "assay/record/record.h"
#include "assay/support/pattern.h"

/* The value in the metric's own unit, or if it has none, in the first that was printed for it. So
 * 900ms and 1.2s compare rightly. NaN if it is no number, or cannot be converted. The
 * `bytes_after` that follow `found` may hold its unit, or the rest of the number. */
double as_read_figure(as_case *c, size_t metric, as_slice found, size_t bytes_after);

#endif
