#include "assay/trace/event.h"

#include <string.h>

static const char *const KEYS[AS_FIELD_COUNT] = {
    "ph",  "name", "ts",      "dur",     "pid",      "tid",  "cat",        "id",
    "id2", "bp",   "bind_id", "flow_in", "flow_out", "args", "traceEvents"};

static size_t keep_text(as_trace_event *event, const void *text, size_t length)
{
    if (event->used + length >= event->capacity) {
        event->capacity = 2 * (event->used + length + 1);
        event->texts = as_resize(event->texts, event->capacity, 1);
    }
    const size_t offset = event->used;
    memcpy(event->texts + offset, text, length);
    event->texts[offset + length] = '\0';
    event->used += length + 1;
    return offset;
}

void as_trace_event_clear(as_trace_event *event)
{
    *event = (as_trace_event){.texts = event->texts,
                              .capacity = event->capacity,
                              .arguments.at = event->arguments.at,
                              .field = AS_FIELD_COUNT};
    keep_text(event, "", 0);
}

void as_trace_event_free(as_trace_event *event)
{
    free(event->texts);
    free(event->arguments.at);
}

static int take_value(as_trace_event *event, const void *text, size_t length, bool is_number)
{
    const bool is_item = event->depth == 3 && event->is_in_list;
    if (event->field == AS_FIELD_ARGUMENTS && (event->depth == 2 || is_item)) {
        const size_t value = keep_text(event, text, length);
        AS_APPEND(event->arguments, (as_argument){event->key, value, is_number, is_item});
    } else if (event->field < AS_FIELD_ARGUMENTS &&
               event->depth == (event->field == AS_FIELD_SCOPED_ID ? 2 : 1)) {
        event->fields[event->field] = keep_text(event, text, length);
    }
    return true;
}

static int on_boolean(void *event, int value)
{
    return value ? take_value(event, "true", strlen("true"), false) : true;
}

static int on_number(void *event, const char *text, size_t length)
{
    return take_value(event, text, length, true);
}

static int on_string(void *event, const unsigned char *text, size_t length)
{
    return take_value(event, text, length, false);
}

static as_field find_field(const char *key, size_t length)
{
    for (as_field i = 0; i < AS_FIELD_COUNT && length > 0; i++) {
        if (*key == *KEYS[i] && strlen(KEYS[i]) == length && memcmp(KEYS[i], key, length) == 0)
            return i;
    }
    return AS_FIELD_COUNT;
}

static int on_key(void *context, const unsigned char *key, size_t length)
{
    as_trace_event *event = context;
    if (event->depth == 1) {
        event->field = find_field((const char *)key, length);
    } else if (event->depth == 2 && event->field == AS_FIELD_ARGUMENTS) {
        event->key = keep_text(event, key, length);
    }
    return true;
}

static int on_object(void *context)
{
    as_trace_event *event = context;
    if (++event->depth == 3)
        event->is_in_list = false;
    return true;
}

static int on_list(void *context)
{
    as_trace_event *event = context;
    if (++event->depth == 3)
        event->is_in_list = true;
    event->has_met_events = event->depth == 2 && event->field == AS_FIELD_EVENTS;
    return !event->has_met_events;
}

static int on_close(void *context)
{
    as_trace_event *event = context;
    return --event->depth > 0;
}

const yajl_callbacks AS_EVENT_CALLBACKS = {.yajl_boolean = on_boolean,
                                           .yajl_number = on_number,
                                           .yajl_string = on_string,
                                           .yajl_start_map = on_object,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_close,
                                           .yajl_start_array = on_list,
                                           .yajl_end_array = on_close};
