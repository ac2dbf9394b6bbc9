/* Ctrl-C and its like, as a flag to poll. */
#ifndef AS_SUPPORT_INTERRUPTS_H
#define AS_SUPPORT_INTERRUPTS_H

#include <stdbool.h>

/* From here on, SIGINT, SIGTERM and SIGHUP cancel runs instead of ending the process. */
void as_catch_interrupts(void);

/* While those caught so far are excused, commands can run again, until the next interrupt. */
void as_excuse_interrupts(bool are_excused);

bool as_is_interrupted(void);

/* Waits up to `seconds`, which may be infinite, for a descriptor to be readable, or with -1 for
 * nothing. This is the only place where interrupts are let in, and one ends the wait. */
bool as_await(int descriptor, double seconds);

#endif
