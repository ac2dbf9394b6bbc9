/* A small helper process that starts the commands.
 *
 * A child inherits its parent's peak RSS, so the parent has to stay small, and assay does not. The
 * launcher also outlives a killed assay just long enough to kill whatever is running. */
#ifndef AS_MEASURE_LAUNCHER_H
#define AS_MEASURE_LAUNCHER_H

#include "assay/measure/launch.h"

#include <sys/types.h>

/* All zero when stopped. */
typedef struct {
    pid_t pid;
    int socket;
} as_launcher;

/* Call this early, while the process is small. Unless `scratch` is null, the launcher removes that
 * folder when it ends, and restores assay's cgroup. */
ph_status as_launcher_start(as_launcher *launcher, const char *scratch, ph_error *error);

/* Returns PH_CANCELLED, with the run killed, once as_catch_interrupts has caught one. */
ph_status as_launcher_run(const as_launcher *launcher, as_observation *observation,
                          const as_launch *launch, ph_error *error);

/* The same in steps, for a server. A run that has begun must be ended, which stops it if it has not
 * stopped by itself. Awaiting tells whether it has. */
ph_status as_launcher_begin(const as_launcher *launcher, const as_launch *launch, ph_error *error);
bool as_launcher_await(const as_launcher *launcher, double seconds);
ph_status as_launcher_end(const as_launcher *launcher, as_observation *observation,
                          ph_error *error);

/* Kills everything that the launcher started, and waits for that. */
void as_launcher_stop(as_launcher *launcher);

#endif
