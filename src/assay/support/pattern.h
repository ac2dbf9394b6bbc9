/* Perl-style regular expressions over bytes, with ^ and $ matching at each line. */
#ifndef AS_SUPPORT_PATTERN_H
#define AS_SUPPORT_PATTERN_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct as_pattern as_pattern;

typedef struct {
    const char *start;
    size_t length;
} as_slice;

ph_status as_pattern_check(const char *text, ph_error *error);

/* `text` has passed as_pattern_check. */
as_pattern *as_pattern_compile(const char *text);

/* Finds the first match. `found`, if not null, gets the first group, or else the whole match. */
bool as_pattern_find(as_pattern *pattern, as_slice subject, as_slice *found);

/* Accepts null. */
void as_pattern_free(as_pattern *pattern);

#endif
