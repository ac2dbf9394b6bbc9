/* One Chrome trace event, as YAJL's callbacks collect it. */
#ifndef AS_TRACE_EVENT_H
#define AS_TRACE_EVENT_H

#include "assay/trace/list.h"

#include <stdbool.h>
#include <yajl/yajl_parse.h>

typedef enum {
    AS_FIELD_TYPE,
    AS_FIELD_NAME,
    AS_FIELD_TIME,
    AS_FIELD_LENGTH,
    AS_FIELD_PROCESS,
    AS_FIELD_THREAD,
    AS_FIELD_CATEGORY,
    AS_FIELD_ID,
    AS_FIELD_SCOPED_ID,
    AS_FIELD_BINDING,
    AS_FIELD_BIND_ID,
    AS_FIELD_FLOW_IN,
    AS_FIELD_FLOW_OUT,
    AS_FIELD_ARGUMENTS,
    AS_FIELD_EVENTS, /* The object is no event, but holds them. */
    AS_FIELD_COUNT,
} as_field;

/* A member of `args`, or an item of a list there. Both texts are offsets in the event's. */
typedef struct {
    size_t key;
    size_t value;
    bool is_number;
    bool is_in_list;
} as_argument;

/* Start from all zeros. Numbers and booleans are kept as they were written. */
typedef struct {
    char *texts;
    size_t used;
    size_t capacity;
    size_t fields[AS_FIELD_COUNT];
    AS_LIST(as_argument) arguments;
    size_t depth;
    as_field field; /* The member being read, or AS_FIELD_COUNT for one of no interest. */
    size_t key;
    bool is_in_list;
    bool has_met_events;
} as_trace_event;

/* They take the event as their context, and cancel the parse where the object ends, or where its
 * list of events starts. */
extern const yajl_callbacks AS_EVENT_CALLBACKS;

void as_trace_event_clear(as_trace_event *event);
void as_trace_event_free(as_trace_event *event);

/* Empty if absent. */
static inline const char *as_field_text(const as_trace_event *event, as_field field)
{
    return event->texts + event->fields[field];
}

#endif
