/* Turns the spans that a run wrote to ASSAY_TRACE into its metrics. */
#ifndef AS_MEASURE_PHASES_H
#define AS_MEASURE_PHASES_H

#include "assay/measure/launch.h"

typedef struct {
    char text[80]; /* Empty if unknown. */
} as_phase_name;

/* Adds the metrics of --phase and --operation, and the judged one if it comes from spans. */
ph_status as_declare_phases(as_case *c, ph_error *error);

/* Sets the values of all metrics from spans, adding those that the run is first to show. Keeps a
 * typical run's view, removes the file, and names the span in which memory peaked. A run need not
 * write the file. */
as_phase_name as_read_phases(as_case *c, as_arm_id arm, double *values, const as_observation *seen,
                             const char *path);

#endif
