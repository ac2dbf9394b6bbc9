/* The format allows lists that JSON does not, so the commas and brackets between events are read
 * here, and each event by YAJL. */
#include "assay/trace/read.h"

#include "assay/trace/builder.h"
#include "base/integer.h"
#include "base/unicode.h"

#include <string.h>

enum { CHUNK_BYTES = 1 << 18, MOST_EVENTS = 1 << 28 };

typedef struct {
    const ph_text_input *text;
    uint64_t offset; /* Of the next byte. */
    uint8_t *chunk;
    uint64_t chunk_start;
    uint64_t chunk_end;
    bool is_in_list;
    bool is_in_object; /* The list is that of "traceEvents". */
    bool needs_comma;
    bool has_list;
    size_t event_count;
    as_trace_event event;
    as_builder builder;
} reader;

/* Puts the line and column of an offset in front of the message. */
static ph_status locate(const reader *r, uint64_t offset, ph_error *error)
{
    size_t line = 1;
    size_t column = 1;
    uint8_t bytes[4096];
    for (uint64_t done = 0; done < offset; done += sizeof bytes) {
        const size_t size = ph_min(sizeof bytes, offset - done);
        PH_TRY(ph_text_read(r->text, bytes, done, size, error));
        for (size_t i = 0; i < size; i++) {
            line += bytes[i] == '\n';
            column = bytes[i] == '\n' ? 1 : column + ((bytes[i] & 0xc0) != 0x80);
        }
    }
    ph_error_prefix(error, "line %zu, column %zu: ", line, column);
    return PH_BAD_INPUT;
}

static ph_status fail_here(const reader *r, const char *cause, ph_error *error)
{
    ph_error_set(error, "%s", cause);
    return locate(r, r->offset, error);
}

/* Reads on, if the chunk is used up. */
static ph_status refill(reader *r, uint64_t wanted, ph_error *error)
{
    if (r->offset < r->chunk_end)
        return PH_OK;
    const size_t size = ph_min(ph_max(wanted, CHUNK_BYTES), r->text->size - r->offset);
    r->chunk = as_resize(r->chunk, size, 1);
    r->chunk_start = r->offset;
    r->chunk_end = r->offset + size;
    return ph_text_read(r->text, r->chunk, r->offset, size, error);
}

static ph_status fail_as_yajl(reader *r, yajl_handle parser, ph_error *error)
{
    char *message = as_must(yajl_get_error(parser, false, NULL, 0));
    const char *cause = strstr(message, ": ") ? strstr(message, ": ") + 2 : message;
    size_t length = strcspn(cause, "\n");
    length -= length > 0 && cause[length - 1] == '.';
    ph_error_set(error, "this is not valid JSON (%.*s)", (int)length, cause);
    yajl_free_error(parser, (unsigned char *)message);
    return locate(r, r->offset - (r->offset > 0), error);
}

static ph_status feed(reader *r, yajl_handle parser, ph_error *error)
{
    for (const uint64_t start = r->offset; r->offset < r->text->size;) {
        /* YAJL scans a split string again with each chunk, so chunks grow with the object. */
        PH_TRY(refill(r, r->offset - start, error));
        const yajl_status status =
            yajl_parse(parser, r->chunk + (r->offset - r->chunk_start), r->chunk_end - r->offset);
        r->offset =
            status == yajl_status_ok ? r->chunk_end : r->offset + yajl_get_bytes_consumed(parser);
        if (status != yajl_status_ok)
            return status == yajl_status_error ? fail_as_yajl(r, parser, error) : PH_OK;
    }
    return fail_here(r, "the file ends in the middle of an object", error);
}

/* Reads to the end of an object, or to the start of its list of events. `opening` stands for the
 * part of it that has been read. */
static ph_status read_object(reader *r, const char *opening, ph_error *error)
{
    as_trace_event_clear(&r->event);
    yajl_handle parser = as_must(yajl_alloc(&AS_EVENT_CALLBACKS, NULL, &r->event));
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_parse(parser, (const unsigned char *)opening, strlen(opening));
    const ph_status status = feed(r, parser, error);
    yajl_free(parser);
    if (r->event.has_met_events)
        r->has_list = r->is_in_list = r->is_in_object = true;
    return status;
}

static ph_status read_event(reader *r, ph_error *error)
{
    const uint64_t start = r->offset;
    PH_TRY(read_object(r, "", error));
    r->needs_comma = r->is_in_list && !r->event.has_met_events;
    if (r->event.has_met_events)
        return PH_OK;
    r->has_list |= *as_field_text(&r->event, AS_FIELD_TYPE) != '\0';
    if (++r->event_count > MOST_EVENTS)
        return fail_here(r, "there are too many events", error);
    const char *fault = as_build_from(&r->builder, &r->event);
    ph_error *first = &r->builder.trace->bad_event;
    if (fault && !*first->message) {
        ph_error_set(first, "the event \"%.60s\" %s", as_field_text(&r->event, AS_FIELD_NAME),
                     fault);
        locate(r, start, first);
    }
    return PH_OK;
}

static ph_status read_next(reader *r, ph_error *error)
{
    PH_TRY(refill(r, 0, error));
    const uint8_t byte = r->chunk[r->offset - r->chunk_start];
    if (byte == '{' && !r->needs_comma)
        return read_event(r, error);
    if (byte == '[') {
        r->has_list = r->is_in_list = true;
        r->needs_comma = r->is_in_object = false;
    } else if (byte == ',' && (r->needs_comma || !r->is_in_list)) {
        r->needs_comma = false;
    } else if (byte == ']' && r->is_in_list) {
        r->is_in_list = r->needs_comma = false;
    } else if (byte == 0x1f && r->offset == 0) {
        return ph_fail(error, PH_BAD_INPUT, "it is compressed. Unpack it with gunzip first");
    } else if (!byte || !strchr(" \t\r\n", byte)) {
        return fail_here(r,
                         r->needs_comma ? "expected a comma or ] after an event"
                                        : "expected a trace event, which is a JSON object",
                         error);
    }
    r->offset++;
    if (!r->is_in_object || r->is_in_list)
        return PH_OK;
    r->is_in_object = false;
    return read_object(r, "{\"\":[]", error);
}

static ph_status parse_text(as_trace *trace, const ph_text_input *text, ph_error *error)
{
    reader r = {.text = text, .builder = as_start_building(trace)};
    ph_status status = PH_OK;
    while (status == PH_OK && r.offset < text->size)
        status = read_next(&r, error);
    as_finish_building(&r.builder);
    as_trace_event_free(&r.event);
    free(r.chunk);
    PH_TRY(status);
    return r.has_list ? PH_OK : ph_fail(error, PH_BAD_INPUT, "it has no list of events");
}

ph_status as_trace_parse(as_trace *trace, const ph_input *input, ph_error *error)
{
    *trace = (as_trace){0};
    if (input->size == 0)
        return ph_fail(error, PH_BAD_INPUT, "it is empty");
    ph_text_input text;
    PH_TRY(ph_text_open(&text, input, error));
    const ph_status status = parse_text(trace, &text, error);
    ph_text_close(&text);
    if (status != PH_OK)
        as_trace_free(trace);
    return status;
}

ph_status as_trace_read(as_trace *trace, const char *path, ph_error *error)
{
    *trace = (as_trace){0};
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    const ph_status status = as_trace_parse(trace, &input, error);
    ph_input_close(&input);
    return status;
}
