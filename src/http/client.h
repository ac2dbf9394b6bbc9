/* The service's HTTP client, on libcurl. It retries while the service is busy or restarting. */
#ifndef PH_HTTP_CLIENT_H
#define PH_HTTP_CLIENT_H

#include "base/input.h"

#include <jansson.h>

typedef struct {
    const char *url;
    const char
        *authority; /* A file of PEM certificates to trust in place of the system's, or null. */
    const char *priority;
    double retry_for; /* In seconds. */
} ph_client_settings;

/* Submits the input, waits until its job ends, and sets `job` to the service's JSON for it. Returns
 * PH_INVALID if the service refuses the input as unsatisfied. SIGINT or SIGTERM cancels the job.
 * `token` may be null. */
ph_status ph_client_prove(json_t **job, const ph_client_settings *settings, const char *token,
                          const char *circuit, const ph_input *input, ph_error *error);

#endif
