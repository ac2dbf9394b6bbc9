/* The log of a program that keeps running. */
#ifndef PH_BASE_LOG_H
#define PH_BASE_LOG_H

#include "base/status.h"

/* Prints one line on standard error. It must hold no witness, token or password. */
void ph_log(const char *format, ...) PH_PRINTF(1, 2);

#endif
