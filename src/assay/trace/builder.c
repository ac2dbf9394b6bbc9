#include "assay/trace/builder.h"

#include "assay/plan/plan.h"
#include "assay/trace/markers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Any two times then have a difference. */
#define MOST_TICKS 4e18L
#define STILL_OPEN INT64_MIN

enum { MOST_COUNTERS = 4096 };

as_builder as_start_building(as_trace *trace)
{
    *trace = (as_trace){.proof_bytes = NAN, .public_bytes = NAN, .resident_bytes = NAN};
    return (as_builder){.trace = trace};
}

/* Valid until the next call. */
static const char *join(as_builder *b, const char *first, const char *second, const char *third)
{
    const size_t size = strlen(first) + strlen(second) + strlen(third) + 1;
    if (size > b->key_capacity)
        b->key = as_resize(b->key, b->key_capacity = 2 * size, 1);
    stpcpy(stpcpy(stpcpy(b->key, first), second), third);
    return b->key;
}

static uint32_t number(as_builder *b, const char *text)
{
    return as_number_name(&b->trace->names, text);
}

/* The usual form, such as 123.456, for which strtold is slow. */
static bool read_plain_ticks(as_ticks *ticks, const char *microseconds)
{
    enum { MOST_DIGITS = 15 };
    const char *next = microseconds;
    for (*ticks = 0; isdigit((unsigned char)*next) && next - microseconds < MOST_DIGITS; next++)
        *ticks = 10 * *ticks + 1000L * (*next - '0');
    if (next == microseconds || (*next && *next++ != '.'))
        return false;
    for (as_ticks place = 100; place > 0 && isdigit((unsigned char)*next); place /= 10)
        *ticks += place * (*next++ - '0');
    return !*next;
}

static bool read_ticks(as_ticks *ticks, const char *microseconds)
{
    if (read_plain_ticks(ticks, microseconds))
        return true;
    char *end = NULL;
    const long double value = strtold(microseconds, &end) * 1000;
    if (end == microseconds || *end || !(fabsl(value) <= MOST_TICKS))
        return false;
    *ticks = llrintl(value);
    return true;
}

static const char *id_of(const as_trace_event *e)
{
    return as_field_text(e, e->fields[AS_FIELD_ID] ? AS_FIELD_ID : AS_FIELD_SCOPED_ID);
}

static uint32_t process_of(as_builder *b, const as_trace_event *e)
{
    const uint32_t process = as_number_name(&b->process_keys, as_field_text(e, AS_FIELD_PROCESS));
    if (process == b->trace->process_titles.count)
        AS_APPEND(b->trace->process_titles, number(b, ""));
    return process;
}

static uint32_t thread_of(as_builder *b, const as_trace_event *e)
{
    const char *thread = as_field_text(e, AS_FIELD_THREAD);
    const char *key = join(b, as_field_text(e, AS_FIELD_PROCESS), "/", thread);
    const uint32_t lane = as_number_name(&b->lane_keys, key);
    if (lane == b->trace->lanes.count) {
        const uint32_t title = number(b, join(b, "thread ", *thread ? thread : "0", ""));
        AS_APPEND(b->trace->lanes, (as_lane){title, AS_NONE, process_of(b, e), false});
    }
    return lane;
}

/* An asynchronous operation has a lane to itself. */
static uint32_t operation_of(as_builder *b, const as_trace_event *e)
{
    char *key = as_format("async %s/%s/%s", as_field_text(e, AS_FIELD_PROCESS),
                          as_field_text(e, AS_FIELD_CATEGORY), id_of(e));
    const uint32_t lane = as_number_name(&b->lane_keys, key);
    free(key);
    if (lane == b->trace->lanes.count)
        AS_APPEND(b->trace->lanes, (as_lane){number(b, "asynchronous"), AS_NONE, AS_NONE, true});
    return lane;
}

/* Zero if the word is none of the others. */
static uint8_t find_word(const char *const *words, size_t count, const char *word, size_t length)
{
    for (size_t i = 1; i < count; i++) {
        if (strlen(words[i]) == length && strncasecmp(words[i], word, length) == 0)
            return (uint8_t)i;
    }
    return 0;
}

static uint8_t find_kind(const char *word, size_t length)
{
    static const char *const american[] = {"", "synchronization"};
    return find_word(american, 2, word, length)
               ? AS_SYNCHRONISATION
               : find_word(AS_KIND_NAMES, AS_KIND_COUNT, word, length);
}

/* PyTorch's profiler takes the times of its kernels and copies from the device itself. */
static void take_category(as_span *span, const char *category, const char *name)
{
    if (strcasecmp(category, "kernel") == 0) {
        span->stage = AS_STAGE_DEVICE;
        span->is_completed = true;
    } else if (strcmp(category, "gpu_memcpy") == 0) {
        span->stage = AS_STAGE_TRANSFER;
        span->kind = AS_TRANSFER;
    } else if (strcmp(category, "cuda_runtime") == 0) {
        span->stage = strstr(name, "Launch") ? AS_STAGE_LAUNCH : AS_NO_STAGE;
        span->kind = strstr(name, "Synchronize") ? AS_SYNCHRONISATION : AS_NO_KIND;
    } else if (strcmp(category, "cuda_sync") == 0) {
        span->kind = AS_SYNCHRONISATION;
    }
    while (!span->kind && *(category += strspn(category, ", "))) {
        span->kind = find_kind(category, strcspn(category, ","));
        category += strcspn(category, ",");
    }
}

static void add_to(double *total, double value)
{
    *total = isnan(*total) ? value : *total + value;
}

static double *size_named(as_trace *trace, const char *name)
{
    if (strcmp(name, AS_PROOF_BYTES) == 0)
        return &trace->proof_bytes;
    return strcmp(name, AS_PUBLIC_BYTES) == 0 ? &trace->public_bytes : NULL;
}

static void count(as_builder *b, uint32_t phase, const char *name, double value, bool is_peak)
{
    as_trace *trace = b->trace;
    const char *key = join(b, as_trace_text(trace, phase), is_peak ? "\n\n" : "\n", name);
    const uint32_t index = trace->counters.count < MOST_COUNTERS
                               ? as_number_name(&b->counter_keys, key)
                               : as_find_name(&b->counter_keys, key);
    if (index == trace->counters.count) {
        AS_APPEND(trace->counters, (as_trace_counter){phase, number(b, name), value, is_peak});
    } else if (index != AS_NONE) {
        double *total = &trace->counters.at[index].value;
        *total = is_peak ? fmax(*total, value) : *total + value;
    }
}

static void take_figure(as_builder *b, const as_span *span, const char *key, double value)
{
    count(b, span->name, key, value, false);
    if (size_named(b->trace, key))
        add_to(size_named(b->trace, key), value);
}

static void take_word(as_builder *b, uint8_t *field, uint8_t found, const char *word)
{
    if (found)
        *field = found;
    else if (*word)
        as_note_flaw(b->trace, AS_UNKNOWN_WORD, number(b, word));
}

static void take_arguments(as_builder *b, as_span *span, const as_trace_event *e)
{
    double bytes = NAN;
    for (uint32_t i = 0; i < e->arguments.count; i++) {
        const as_argument *argument = &e->arguments.at[i];
        const char *key = e->texts + argument->key;
        const char *value = e->texts + argument->value;
        if (strcmp(key, "after") == 0)
            AS_APPEND(b->trace->needs, (as_need){span->serial, number(b, value)});
        else if (strcmp(key, "id") == 0)
            span->id = number(b, value);
        else if (strcmp(key, "kind") == 0)
            take_word(b, &span->kind, find_kind(value, strlen(value)), value);
        else if (strcmp(key, "stage") == 0)
            take_word(b, &span->stage,
                      find_word(AS_STAGE_NAMES, AS_STAGE_COUNT, value, strlen(value)), value);
        else if (strcmp(key, "completed") == 0)
            span->is_completed = strcmp(value, "true") == 0 || strcmp(value, "1") == 0;
        else if (argument->is_number && !argument->is_in_list)
            take_figure(b, span, key, strtod(value, NULL));
        if (argument->is_number && strcmp(key, "bytes") == 0)
            bytes = strtod(value, NULL);
    }
    if (span->stage == AS_STAGE_RESIDENT && !isnan(bytes))
        add_to(&b->trace->resident_bytes, bytes);
}

/* The newer form of a flow is written on the spans themselves. */
static void take_binding(as_builder *b, as_span *span, const as_trace_event *e)
{
    if (!e->fields[AS_FIELD_BIND_ID])
        return;
    const uint32_t id = number(b, join(b, "bind_id ", as_field_text(e, AS_FIELD_BIND_ID), ""));
    if (e->fields[AS_FIELD_FLOW_OUT])
        span->id = id;
    if (e->fields[AS_FIELD_FLOW_IN])
        AS_APPEND(b->trace->needs, (as_need){span->serial, id});
}

static as_span *open_span(as_builder *b, const as_trace_event *e, uint32_t lane, as_ticks start)
{
    as_trace *trace = b->trace;
    const char *name = as_field_text(e, AS_FIELD_NAME);
    AS_APPEND(trace->spans, (as_span){.start = start,
                                      .end = STILL_OPEN,
                                      .name = number(b, *name ? name : "(no name)"),
                                      .id = AS_NONE,
                                      .lane = lane,
                                      .serial = trace->serial_count++});
    as_span *span = &trace->spans.at[trace->spans.count - 1];
    take_category(span, as_field_text(e, AS_FIELD_CATEGORY), name);
    take_arguments(b, span, e);
    take_binding(b, span, e);
    return span;
}

static const char *close_span(as_builder *b, as_span *span, as_ticks end)
{
    if (end < span->start)
        return "ends before it starts";
    span->end = end;
    span->closed = b->closed_count++;
    return NULL;
}

/* Browsers write a span that had not ended with no length, or with -1. */
static const char *take_whole(as_builder *b, const as_trace_event *e, as_ticks start)
{
    const char *text = as_field_text(e, AS_FIELD_LENGTH);
    const bool has_ended = *text && strcmp(text, "-1") != 0;
    as_ticks length = 0;
    if (has_ended && (!read_ticks(&length, text) || (long double)start + length > MOST_TICKS))
        return "has a \"dur\" that is no number of microseconds";
    if (length < 0)
        return "has a negative \"dur\"";
    const as_marker marker = as_marker_of(e);
    if (marker && !as_is_label(marker)) {
        as_note_marker(b->trace, marker, number(b, as_field_text(e, AS_FIELD_NAME)));
        return NULL;
    }
    as_span *span = open_span(b, e, thread_of(b, e), start);
    span->marker = (uint8_t)marker;
    return has_ended ? close_span(b, span, start + length) : NULL;
}

/* Until the spans are nested, `parent` chains those that a lane has open. */
static void take_begin(as_builder *b, const as_trace_event *e, uint32_t lane, as_ticks start)
{
    as_span *span = open_span(b, e, lane, start);
    span->parent = b->trace->lanes.at[lane].last_open;
    b->trace->lanes.at[lane].last_open = span->serial;
}

static const char *take_end(as_builder *b, const as_trace_event *e, uint32_t lane, as_ticks end)
{
    uint32_t *last_open = &b->trace->lanes.at[lane].last_open;
    if (*last_open == AS_NONE) {
        as_note_flaw(b->trace, AS_NEVER_BEGINS, number(b, as_field_text(e, AS_FIELD_NAME)));
        return NULL;
    }
    as_span *span = &b->trace->spans.at[*last_open];
    *last_open = span->parent;
    take_arguments(b, span, e);
    return close_span(b, span, end);
}

static void take_flow(as_builder *b, const as_trace_event *e, as_flow_role role, as_ticks time)
{
    const uint32_t flow =
        as_number_name(&b->flow_keys, join(b, as_field_text(e, AS_FIELD_CATEGORY), "/", id_of(e)));
    const bool binds_next = role == AS_FLOW_END && *as_field_text(e, AS_FIELD_BINDING) != 'e';
    const uint32_t lane = thread_of(b, e);
    AS_APPEND(b->trace->flows, (as_flow_point){time, flow, lane, AS_NONE, role, binds_next});
}

static void take_levels(as_builder *b, const as_trace_event *e)
{
    const char *name = as_field_text(e, AS_FIELD_NAME);
    for (uint32_t i = 0; i < e->arguments.count; i++) {
        if (!e->arguments.at[i].is_number)
            continue;
        const char *series = e->texts + e->arguments.at[i].key;
        const double value = strtod(e->texts + e->arguments.at[i].value, NULL);
        count(b, number(b, name), series, value, true);
        double *size = size_named(b->trace, size_named(b->trace, series) ? series : name);
        if (size)
            *size = fmax(*size, value);
    }
}

static void take_metadata(as_builder *b, const as_trace_event *e)
{
    const char *subject = as_field_text(e, AS_FIELD_NAME);
    for (uint32_t i = 0; i < e->arguments.count; i++) {
        if (strcmp(e->texts + e->arguments.at[i].key, "name") != 0)
            continue;
        const char *title = e->texts + e->arguments.at[i].value;
        if (strcmp(subject, "thread_name") == 0) {
            const uint32_t lane = thread_of(b, e);
            b->trace->lanes.at[lane].title = number(b, title);
        } else if (strcmp(subject, "process_name") == 0) {
            const uint32_t process = process_of(b, e);
            b->trace->process_titles.at[process] = number(b, title);
        }
    }
}

const char *as_build_from(as_builder *b, const as_trace_event *e)
{
    const char type = *as_field_text(e, AS_FIELD_TYPE);
    if (type == 'M')
        take_metadata(b, e);
    if (type == 'C')
        take_levels(b, e);
    if (!type || !strchr("XBEbestf", type))
        return NULL;
    as_ticks time = 0;
    if (!read_ticks(&time, as_field_text(e, AS_FIELD_TIME)))
        return "needs a \"ts\" that is a number of microseconds";
    if (type == 'X')
        return take_whole(b, e, time);
    if (type == 'E' || type == 'e')
        return take_end(b, e, type == 'E' ? thread_of(b, e) : operation_of(b, e), time);
    if (type == 'B' || type == 'b')
        take_begin(b, e, type == 'B' ? thread_of(b, e) : operation_of(b, e), time);
    else
        take_flow(b, e,
                  type == 's'   ? AS_FLOW_START
                  : type == 't' ? AS_FLOW_STEP
                                : AS_FLOW_END,
                  time);
    return NULL;
}

/* Beside threads, an asynchronous span that says no more is something outstanding, not work. */
static void mark_waits(as_trace *trace)
{
    bool has_threads = false;
    for (uint32_t i = 0; i < trace->spans.count; i++)
        has_threads |= !trace->lanes.at[trace->spans.at[i].lane].is_async;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        as_span *span = &trace->spans.at[i];
        span->is_waiting =
            span->kind >= AS_SYNCHRONISATION ||
            (has_threads && trace->lanes.at[span->lane].is_async && !span->kind && !span->stage);
    }
}

void as_finish_building(as_builder *b)
{
    as_trace *trace = b->trace;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < trace->spans.count; i++) {
        as_span span = trace->spans.at[i];
        if (span.stage == AS_STAGE_DEVICE && (!span.is_completed || span.end == STILL_OPEN))
            span.stage = AS_STAGE_LAUNCH;
        if (span.end == STILL_OPEN && span.stage == AS_STAGE_LAUNCH)
            span.end = span.start;
        if (span.end == STILL_OPEN)
            as_note_flaw(trace, AS_NEVER_ENDS, span.name);
        else
            trace->spans.at[kept++] = span;
    }
    trace->spans.count = kept;
    as_set_labels_aside(trace);
    mark_waits(trace);
    as_nest_spans(trace);
    as_names_free(&b->process_keys);
    as_names_free(&b->lane_keys);
    as_names_free(&b->counter_keys);
    as_names_free(&b->flow_keys);
    free(b->key);
}
