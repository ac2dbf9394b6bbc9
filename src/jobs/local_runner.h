/* Proves the service's jobs in this process's engine. */
#ifndef PH_JOBS_LOCAL_RUNNER_H
#define PH_JOBS_LOCAL_RUNNER_H

#include "jobs/host.h"
#include "jobs/runner.h"

ph_status ph_local_runner_create(ph_runner **out, const ph_host *host, ph_runner_events events,
                                 ph_error *error);

#endif
