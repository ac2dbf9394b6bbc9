/* `proofhouse submit`. */
#ifndef PH_CLI_SERVICE_SUBMIT_H
#define PH_CLI_SERVICE_SUBMIT_H

#include "cli/service/settings.h"

/* PH_INVALID means that the input does not satisfy the circuit. `token` may be null. */
ph_status ph_submit(const ph_service_settings *settings, const char *token, ph_error *error);

#endif
