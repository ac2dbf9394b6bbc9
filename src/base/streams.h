/* A program's standard streams. */
#ifndef PH_BASE_STREAMS_H
#define PH_BASE_STREAMS_H

#include "base/status.h"

#include <stdbool.h>

/* If a standard stream were closed, some other file could be given its number and be printed on. A
 * read-only stand-in keeps the number, and still makes writes fail. */
bool ph_occupy_closed_streams(void);

/* Fails if anything printed so far could not be written. */
ph_status ph_flush_standard_output(ph_error *error);

/* Whether standard error is a terminal that obeys PH_ERASE_LINE. */
bool ph_can_draw_progress(void);

#define PH_ERASE_LINE "\r\033[K"

#endif
