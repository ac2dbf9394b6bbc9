/* Keeps a slip on the command line from costing a key or a witness. */
#ifndef PH_SERVICE_RESULT_FILE_H
#define PH_SERVICE_RESULT_FILE_H

#include "base/status.h"

#include <stdbool.h>

/* Fails if `path` is a key, a witness or a circuit. A binary proof may not replace JSON either. */
ph_status ph_check_replaceable(const char *path, bool is_json, ph_error *error);

#endif
