/* The service's HTTP client, on libcurl. It retries while the service is busy or restarting. */
#ifndef PH_HTTP_CLIENT_H
#define PH_HTTP_CLIENT_H

#include "base/input.h"
#include "jobs/record.h"
#include "jobs/settings.h"

/* Submits the input, waits until its job ends, and sets `job` to the service's JSON for it. Returns
 * PH_INVALID if the service refuses the input as unsatisfied. SIGINT or SIGTERM cancels the job.
 * `token` may be null. */
ph_status ph_client_prove(json_t **job, const ph_client_settings *settings, const char *token,
                          const ph_input *input, ph_error *error);

#endif
