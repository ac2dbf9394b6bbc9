/* `proofhouse serve`. */
#ifndef PH_CLI_SERVICE_SERVE_H
#define PH_CLI_SERVICE_SERVE_H

#include "base/status.h"
#include "jobs/settings.h"

/* Answers requests until it is told to stop. `token` may be null. */
ph_status ph_serve(const ph_service_settings *settings, const char *token, ph_error *error);

#endif
