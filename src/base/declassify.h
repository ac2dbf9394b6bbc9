/* Marks the places where a value that was derived from secrets becomes public. */
#ifndef PH_BASE_DECLASSIFY_H
#define PH_BASE_DECLASSIFY_H

#include <stddef.h>

/* States that code may now branch on these bytes. It does nothing, but the constant-time test
 * replaces it at link time, so it has a file of its own. */
void ph_declassify(void *bytes, size_t size);

#endif
