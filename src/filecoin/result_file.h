/* Keeps a slip on the command line from costing a key or a witness, circom's or Filecoin's. */
#ifndef PH_FILECOIN_RESULT_FILE_H
#define PH_FILECOIN_RESULT_FILE_H

#include "base/status.h"

#include <stdbool.h>

/* Fails if `path` is a key, a witness or a circuit. A binary proof may not replace JSON either.
 * A file that cannot be read is not known to matter, and may be replaced. */
ph_status ph_check_replaceable(const char *path, bool is_json, ph_error *error);

#endif
