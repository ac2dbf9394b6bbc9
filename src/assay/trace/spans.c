#include "assay/trace/spans.h"

#include "assay/support/alloc.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MICROSECOND 1e-6

/* The format lets a program stop after any event, with or without a comma. `text` has room for one
 * more byte. Returns the new size. */
static size_t close_array(char *text, size_t size)
{
    while (size > 0 && text[size - 1] && strchr(" \t\r\n,", text[size - 1]))
        size--;
    if (text[strspn(text, " \t\r\n")] == '[' && text[size - 1] != ']')
        text[size++] = ']';
    return size;
}

static ph_status parse(as_trace *trace, const ph_input *input, ph_error *error)
{
    if (input->size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT, "it is too large");
    char *text = as_allocate(input->size + 1, 1);
    const ph_status status = ph_input_read(input, text, 0, input->size, error);
    json_error_t fault = {0};
    if (status == PH_OK)
        trace->document =
            json_loadb(text, close_array(text, input->size), JSON_DECODE_INT_AS_REAL, &fault);
    free(text);
    PH_TRY(status);
    return trace->document ? PH_OK
                           : ph_fail(error, PH_BAD_INPUT, "line %d is not valid JSON", fault.line);
}

static double seconds_in(const json_t *event, const char *key)
{
    const json_t *value = json_object_get(event, key);
    return json_is_number(value) ? json_number_value(value) * MICROSECOND : NAN;
}

static void add_span(as_trace *trace, const json_t *opening, double end)
{
    const as_span span = {json_string_value(json_object_get(opening, "name")),
                          seconds_in(opening, "ts"), end};
    if (span.name && span.end >= span.start)
        trace->spans[trace->count++] = span;
}

/* The B events that the event's thread has open, innermost last. */
static json_t *open_events(json_t *threads, json_t *event)
{
    json_t *thread =
        json_pack("[O?O?]", json_object_get(event, "pid"), json_object_get(event, "tid"));
    char *key = as_must(json_dumps(thread, JSON_COMPACT));
    if (!json_object_get(threads, key))
        json_object_set_new(threads, key, json_array());
    json_t *events = json_object_get(threads, key);
    free(key);
    json_decref(thread);
    return events;
}

static void take_event(as_trace *trace, json_t *threads, json_t *event)
{
    const char *type = json_string_value(json_object_get(event, "ph"));
    if (!type)
        return;
    if (strcmp(type, "X") == 0) {
        add_span(trace, event, seconds_in(event, "ts") + seconds_in(event, "dur"));
    } else if (strcmp(type, "B") == 0) {
        json_array_append(open_events(threads, event), event);
    } else if (strcmp(type, "E") == 0) {
        json_t *open = open_events(threads, event);
        const size_t last = json_array_size(open) - 1;
        add_span(trace, json_array_get(open, last), seconds_in(event, "ts"));
        json_array_remove(open, last);
    }
}

static int by_start(const void *left, const void *right)
{
    const double a = ((const as_span *)left)->start;
    const double b = ((const as_span *)right)->start;
    return (a > b) - (a < b);
}

ph_status as_trace_read(as_trace *trace, const char *path, ph_error *error)
{
    *trace = (as_trace){0};
    ph_input input;
    ph_status status = ph_input_open(&input, path, error);
    if (status == PH_OK)
        status = parse(trace, &input, error);
    ph_input_close(&input);
    PH_TRY(status);
    json_t *events = json_is_array(trace->document)
                         ? trace->document
                         : json_object_get(trace->document, "traceEvents");
    if (!json_is_array(events))
        return ph_fail(error, PH_BAD_INPUT, "it has no list of events");
    trace->spans = as_allocate(json_array_size(events), sizeof *trace->spans);
    json_t *threads = json_object();
    for (size_t i = 0; i < json_array_size(events); i++)
        take_event(trace, threads, json_array_get(events, i));
    json_decref(threads);
    qsort(trace->spans, trace->count, sizeof *trace->spans, by_start);
    return PH_OK;
}

void as_trace_free(as_trace *trace)
{
    json_decref(trace->document);
    free(trace->spans);
    *trace = (as_trace){0};
}

as_span_total as_total_spans(const as_trace *trace, const char *name)
{
    size_t count = 0;
    double sum = 0;
    double covered = 0;
    double reached = -INFINITY;
    for (size_t i = 0; i < trace->count; i++) {
        const as_span *span = &trace->spans[i];
        if (strcmp(span->name, name) != 0)
            continue;
        count++;
        sum += span->end - span->start;
        covered += fmax(0, span->end - fmax(span->start, reached));
        reached = fmax(reached, span->end);
    }
    return count ? (as_span_total){count, sum / (double)count, covered}
                 : (as_span_total){0, NAN, NAN};
}

const as_span *as_innermost_span(const as_trace *trace, double time)
{
    const as_span *found = NULL;
    for (size_t i = 0; i < trace->count && trace->spans[i].start <= time; i++) {
        const as_span *span = &trace->spans[i];
        if (time <= span->end && (!found || span->end - span->start < found->end - found->start))
            found = span;
    }
    return found;
}
