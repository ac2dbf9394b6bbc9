/* What the readers of JMH's JSON and of its log share. A fork is a process, and each measured
 * iteration is a repetition. */
#ifndef AS_IMPORT_JMH_H
#define AS_IMPORT_JMH_H

#include "assay/import/batch.h"

/* `parameters` is like "size=10, kind=list", and may be empty. `mode` is JMH's short name. */
as_batch *as_jmh_batch(as_side *side, const char *method, const char *parameters, const char *mode);

/* Sets a figure of the newest repetition, from one of JMH's units. The primary one has no name. */
void as_jmh_set(as_batch *batch, const char *name, const char *unit, double value);

#endif
