/* Temporary files for secrets. */
#ifndef PH_BASE_TEMPORARY_H
#define PH_BASE_TEMPORARY_H

#include "base/status.h"

#include <stdint.h>

/* Opens a file under TMPDIR for reading and writing. It has mode 0600 and no name, so it disappears
 * when it is closed or the process is killed. */
ph_status ph_open_temporary(int *descriptor, ph_error *error);

/* The same, but the file is in memory, so a full disk does not affect it. */
ph_status ph_open_memory_file(int *descriptor, ph_error *error);

/* Fails, and says why, unless a file of this size can be written under TMPDIR now. */
ph_status ph_check_temporary_room(uint64_t bytes, ph_error *error);

#endif
