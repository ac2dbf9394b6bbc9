/* Receiving SIGTERM and SIGINT by waiting for them, with no handler. */
#ifndef PH_BASE_SIGNALS_H
#define PH_BASE_SIGNALS_H

#include <stdbool.h>

/* Blocks both signals in this thread and in those that it starts, so call it before any starts. */
void ph_defer_stop(void);

/* Waits up to `seconds` for either signal, and says whether one came. */
bool ph_await_stop(double seconds);

#endif
