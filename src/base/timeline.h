/* The phases of one process, with their times, for a table or a trace. */
#ifndef PH_BASE_TIMELINE_H
#define PH_BASE_TIMELINE_H

#include "base/clock.h"
#include "base/status.h"

#include <stddef.h>

struct json_t;

enum { PH_MOST_SPANS = 128 };

/* Seconds since the timeline started. */
typedef struct {
    const char *name;
    double start;
    double end;
} ph_span;

typedef struct {
    double origin;
    ph_span spans[PH_MOST_SPANS];
    size_t count;
} ph_timeline;

void ph_timeline_start(ph_timeline *timeline);
double ph_timeline_now(const ph_timeline *timeline);

/* Ends the open span, if any, and opens one if `name` is not null. The name is borrowed. */
void ph_timeline_mark(ph_timeline *timeline, const char *name);

/* Chrome trace events, as text to free(): the spans, inside one called `whole` that ends now,
 * and then the array `more`, which may be null. */
ph_status ph_timeline_trace(char **out, const ph_timeline *timeline, const char *process,
                            const char *whole, struct json_t *more, ph_error *error);

#endif
