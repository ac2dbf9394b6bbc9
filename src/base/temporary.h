/* Temporary files for secrets. */
#ifndef PH_BASE_TEMPORARY_H
#define PH_BASE_TEMPORARY_H

#include "base/status.h"

/* Opens a file under TMPDIR for reading and writing. It has mode 0600 and no name, so it disappears
 * when it is closed or the process is killed. */
ph_status ph_open_temporary(int *descriptor, ph_error *error);

#endif
