/* Allocation that cannot fail. assay is a program, not a library, and its journal already holds
 * every finished sample, so running out of memory ends it with "could not run". */
#ifndef AS_SUPPORT_ALLOC_H
#define AS_SUPPORT_ALLOC_H

#include "base/status.h"

#include <jansson.h>
#include <stdarg.h>
#include <stddef.h>

/* Returns its argument, unless that is null. */
void *as_must(void *allocated) __attribute__((returns_nonnull));

/* Zeroed. */
void *as_allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));
void *as_resize(void *array, size_t count, size_t item_size) __attribute__((returns_nonnull));
char *as_copy(const char *text) __attribute__((returns_nonnull));
char *as_format_list(const char *format, va_list arguments) PH_PRINTF(1, 0)
    __attribute__((returns_nonnull));
char *as_format(const char *format, ...) PH_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Makes Jansson allocate in the same way, so that its constructors need no checks. */
void as_route_json_allocation(void);

/* Commands and options are stored as JSON and run from there, so they must survive that. */
ph_status as_check_utf8(const char *text, ph_error *error);

#endif
