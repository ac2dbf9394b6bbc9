/* Requests to a service, on libcurl, repeated while it is busy or restarting. */
#ifndef PH_HTTP_CLIENT_H
#define PH_HTTP_CLIENT_H

#include "base/input.h"
#include "jobs/record.h"
#include "jobs/settings.h"

/* Submits the input, waits, and gives the job that has ended. PH_INVALID is an input that the
 * service refused as unsatisfied. SIGINT or SIGTERM cancels the job. `token` may be null. */
ph_status ph_client_prove(json_t **job, const ph_client_settings *settings, const char *token,
                          const ph_input *input, ph_error *error);

#endif
