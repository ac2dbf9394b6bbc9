/* Proves jobs in this process's engine. */
#ifndef PH_JOBS_LOCAL_RUNNER_H
#define PH_JOBS_LOCAL_RUNNER_H

#include "jobs/runner.h"

ph_status ph_local_runner_create(ph_runner **out, ph_engine *engine, ph_error *error);

/* Like `start`, but runs the scheme's costly `combine`. Its result comes in a `proved` event for
 * PH_WHOLE_STATEMENT. It takes over `parts`, one for each partition, whatever the outcome. */
ph_status ph_local_runner_combine(ph_runner *runner, const ph_dispatch *dispatch, ph_result *parts,
                                  ph_error *error);

#endif
