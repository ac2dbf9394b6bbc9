/* `proofhouse serve` and `proofhouse worker`. Each runs until it is told to stop. */
#ifndef PH_CLI_SERVICE_SERVE_H
#define PH_CLI_SERVICE_SERVE_H

#include "cli/service/settings.h"

/* `token` may be null. */
ph_status ph_serve(ph_service_settings *settings, const char *token, ph_error *error);

ph_status ph_work_for_farm(ph_service_settings *settings, ph_error *error);

#endif
