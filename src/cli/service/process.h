/* What `serve` and `worker` do to their process before they start. */
#ifndef PH_CLI_SERVICE_PROCESS_H
#define PH_CLI_SERVICE_PROCESS_H

#include "cli/service/settings.h"

/* Shares --memory-limit between the engine and the rest of the process, and the limit on open files
 * between its parts, and writes the shares into the settings. It also sets the process's limits and
 * blocks the stop signals, so call it before any thread starts. It fails if --trace names a file
 * that may not be overwritten. */
ph_status ph_prepare_process(ph_service_settings *settings, ph_error *error);

/* For ph_engine_set_advisor, with the prepared settings as its data. */
ph_limit_advisor ph_advise_memory_limit;

#endif
