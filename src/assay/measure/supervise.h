/* Inside the launcher: starts one command, watches it to its end, and clears up after it. */
#ifndef AS_MEASURE_SUPERVISE_H
#define AS_MEASURE_SUPERVISE_H

#include "assay/measure/launch.h"

/* Kills the run if `lifeline` closes or has anything to read, though a server then gets SIGTERM
 * first. All signals must be blocked. */
void as_supervise(as_observation *seen, const as_launch *launch, int lifeline);

#endif
