/* A farm on NATS JetStream: a front that publishes partitions, and workers that pull them. */
#ifndef PH_FARM_FARM_H
#define PH_FARM_FARM_H

#include "jobs/host.h"
#include "jobs/runner.h"

/* `name` is that of this front's job store, and stays the same across restarts with one --state. It
 * is made of letters and digits. */
ph_status ph_farm_runner_create(ph_runner **runner, const ph_host *host, const char *name,
                                ph_runner_events events, ph_error *error);

/* Proves partitions until it is told to stop. */
ph_status ph_run_worker(const ph_host *host, ph_error *error);

#endif
