/* Stops a mistyped command line from overwriting a key, a witness or a circuit. */
#ifndef PH_CLI_OVERWRITE_H
#define PH_CLI_OVERWRITE_H

#include "base/file_kind.h"

/* Fails if `path` is a known file of another kind than the one that would replace it, which is
 * JSON, a witness, a key, a contract, or PH_FILE_UNKNOWN for a binary proof. A file that cannot be
 * read may be replaced. */
ph_status ph_check_replaceable(const char *path, ph_file_kind kind, ph_error *error);

#endif
