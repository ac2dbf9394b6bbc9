/* Stops a mistyped command line from overwriting a key, a witness or a circuit. */
#ifndef PH_CLI_OVERWRITE_H
#define PH_CLI_OVERWRITE_H

#include "base/status.h"

#include <stdbool.h>

/* Fails if `path` is a key, a witness or a circuit, whether circom's or Filecoin's. A binary proof
 * may not replace JSON either. A file that cannot be read may be replaced. */
ph_status ph_check_replaceable(const char *path, bool is_json, ph_error *error);

#endif
