/* Receiving SIGTERM, SIGINT and SIGHUP by waiting for them, with no handler. */
#ifndef PH_BASE_SIGNALS_H
#define PH_BASE_SIGNALS_H

#include <stdbool.h>

/* Blocks SIGTERM and SIGINT in this thread and in those that it starts, so call it before any
 * starts. */
void ph_defer_stop(void);

/* Blocks SIGHUP in the same way, or unblocks it. Both the block and a pending signal outlast an
 * exec. */
void ph_defer_hangup(bool is_deferred);

/* From now on, ph_await_stop calls this for each SIGHUP, which must be deferred. If SIGHUP was
 * ignored, as under nohup, child processes no longer inherit that. */
void ph_on_hangup(void (*react)(void *user), void *user);

/* Waits up to `seconds` for SIGTERM or SIGINT, and says whether one came. A SIGHUP may end the wait
 * early. */
bool ph_await_stop(double seconds);

#endif
