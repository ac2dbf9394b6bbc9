/* `proofhouse serve`. */
#ifndef PH_SERVICE_SERVE_H
#define PH_SERVICE_SERVE_H

#include "base/status.h"
#include "service/settings.h"

/* Answers requests until it is told to stop. `token` may be null. */
ph_status ph_serve(const ph_service_settings *settings, const char *token, ph_error *error);

#endif
