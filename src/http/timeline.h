/* The status page's picture of what the pipeline did last. */
#ifndef PH_HTTP_TIMELINE_H
#define PH_HTTP_TIMELINE_H

#include "jobs/recorder.h"

#include <stdio.h>

/* Prints HTML for at least one span, which relies on the status page's style sheet. */
void ph_print_timeline(FILE *out, const ph_recorded_span *items, size_t count);

#endif
