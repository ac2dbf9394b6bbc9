#ifndef PH_FILECOIN_KEY_LOG_H
#define PH_FILECOIN_KEY_LOG_H

#include "base/status.h"

#include <stdbool.h>

/* Logs whether each Filecoin .params in the folder is published or for development, and which kinds
 * are missing. It hashes only their verifying keys, so it is quick. If there is no such file it
 * logs that only if they `are_expected`. Otherwise it fails if FIL_PROOFS_VERIFY_PRODUCTION_PARAMS
 * is neither true nor false. */
ph_status ph_log_filecoin_keys(const char *folder, bool are_expected, ph_error *error);

#endif
