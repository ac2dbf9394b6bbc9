/* Inside the launcher: starts one command, watches it to its end, and clears up after it. */
#ifndef AS_MEASURE_SUPERVISE_H
#define AS_MEASURE_SUPERVISE_H

#include "assay/measure/launch.h"

/* Returns false, having killed the run, if `lifeline` closes first. All signals are blocked. */
bool as_supervise(as_observation *observation, const as_launch *launch, int lifeline);

#endif
