/* A farm on NATS JetStream: a front that queues tasks, and workers that pull and prove them.
 * docs/proofhouse/farm.md describes the protocol. */
#ifndef PH_FARM_FARM_H
#define PH_FARM_FARM_H

#include "farm/settings.h"
#include "jobs/host.h"
#include "jobs/runner.h"

/* Makes a front, which borrows the settings. `is_durable` says whether its job store outlasts the
 * process. If it does not, the front removes its jobs from the broker when it is destroyed. */
ph_status ph_farm_runner_create(ph_runner **runner, const ph_farm_settings *settings,
                                bool is_durable, ph_error *error);

/* Proves tasks until a stop signal comes, and then finishes those that it has for up to
 * `drain_timeout` seconds. */
ph_status ph_run_worker(const ph_host *host, const ph_farm_settings *settings, double drain_timeout,
                        ph_error *error);

#endif
