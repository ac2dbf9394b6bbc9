#include "grpc/protobuf.h"

#include "base/integer.h"
#include "base/text.h"

#include <pb_decode.h>
#include <pb_encode.h>
#include <sodium.h>
#include <stdlib.h>

/* nanopb asks for a byte at a time, so the input is read in blocks. */
typedef struct {
    const ph_input *input;
    uint64_t end;
    uint8_t block[512];
    uint64_t block_start;
    uint64_t block_end;
    ph_status status;
    ph_error *error;
} source;

/* The stream's `bytes_left` is the only record of the position, so lowering it skips bytes. */
static uint64_t position_of(const pb_istream_t *stream)
{
    return ((const source *)stream->state)->end - stream->bytes_left;
}

static bool read_bytes(pb_istream_t *stream, pb_byte_t *out, size_t size)
{
    source *from = stream->state;
    for (uint64_t at = position_of(stream), end = at + size; at < end; at++) {
        if (at >= from->block_end) {
            from->block_start = at;
            from->block_end = ph_min(at + sizeof from->block, from->end);
            from->status =
                ph_input_read(from->input, from->block, at, from->block_end - at, from->error);
            if (from->status != PH_OK)
                return false;
        }
        *out++ = from->block[at - from->block_start];
    }
    return true;
}

/* Returns null, or what is wrong. */
static const char *read_field(ph_proto_field *field, pb_istream_t *stream)
{
    static const char BAD_NUMBER[] = "a number is cut short or too long";
    pb_wire_type_t type;
    bool is_end = false;
    *field = (ph_proto_field){.type = PH_PROTO_FIXED};
    if (!pb_decode_tag(stream, &type, &field->number, &is_end))
        return BAD_NUMBER;
    if (field->number == 0)
        return "a field has the number 0";
    if (type == PB_WT_32BIT || type == PB_WT_64BIT)
        return pb_skip_field(stream, type) ? NULL : BAD_NUMBER;
    if (type != PB_WT_VARINT && type != PB_WT_STRING)
        return "a field has an unknown wire type";
    if (!pb_decode_varint(stream, &field->integer))
        return BAD_NUMBER;
    field->type = type == PB_WT_VARINT ? PH_PROTO_INTEGER : PH_PROTO_BYTES;
    if (type == PB_WT_VARINT)
        return NULL;
    if (field->integer > stream->bytes_left)
        return "a field is longer than its message";
    const source *from = stream->state;
    field->bytes = (ph_input_range){from->input, position_of(stream), field->integer};
    stream->bytes_left -= field->integer;
    return NULL;
}

/* The limit on fields keeps a large message of tiny ones from taking seconds. */
static ph_status read_fields(pb_istream_t *stream, ph_proto_visitor *visit, void *user,
                             ph_error *error)
{
    enum { MOST_FIELDS = 1 << 16 };
    const source *from = stream->state;
    for (unsigned count = 0; stream->bytes_left > 0; count++) {
        const uint64_t start = position_of(stream);
        ph_proto_field field;
        const char *flaw =
            count < MOST_FIELDS ? read_field(&field, stream) : "it has too many fields";
        PH_TRY(from->status);
        if (flaw)
            return ph_fail(error, PH_BAD_INPUT, "the message is malformed at byte %s: %s",
                           PH_COUNT(start), flaw);
        PH_TRY(visit(user, &field, error));
    }
    return PH_OK;
}

ph_status ph_proto_read(ph_input_range message, ph_proto_visitor *visit, void *user,
                        ph_error *error)
{
    source from = {.input = message.input, .end = message.offset + message.size, .error = error};
    pb_istream_t stream = {.callback = read_bytes, .state = &from, .bytes_left = message.size};
    const ph_status status = read_fields(&stream, visit, user, error);
    sodium_memzero(from.block, sizeof from.block);
    return status;
}

static ph_status refuse_type(const ph_proto_field *field, const char *name, ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT, "field %u, %s, has the wrong wire type", field->number,
                   name);
}

ph_status ph_proto_integer(uint64_t *value, const ph_proto_field *field, const char *name,
                           ph_error *error)
{
    *value = field->integer;
    return field->type == PH_PROTO_INTEGER ? PH_OK : refuse_type(field, name, error);
}

ph_status ph_proto_bytes(ph_input_range *value, const ph_proto_field *field, const char *name,
                         ph_error *error)
{
    *value = field->bytes;
    return field->type == PH_PROTO_BYTES ? PH_OK : refuse_type(field, name, error);
}

static void keep_ascii(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if ((byte < ' ' && byte != '\n') || byte > '~')
            text[i] = '?';
    }
}

ph_status ph_proto_string(ph_proto_name *value, const ph_proto_field *field, const char *name,
                          ph_error *error)
{
    ph_input_range range;
    PH_TRY(ph_proto_bytes(&range, field, name, error));
    if (range.size > PH_LONGEST_PROTO_NAME)
        return ph_fail(error, PH_BAD_INPUT, "%s has %s bytes, and may have at most %d", name,
                       PH_COUNT(range.size), PH_LONGEST_PROTO_NAME);
    *value = (ph_proto_name){0};
    PH_TRY(ph_input_read(range.input, value->text, range.offset, range.size, error));
    keep_ascii(value->text, range.size);
    ph_make_printable(value->text);
    return PH_OK;
}

static bool write_bytes(pb_ostream_t *stream, const pb_byte_t *bytes, size_t size)
{
    ph_proto_writer *writer = stream->state;
    if (size == 0)
        return true;
    if (size > writer->capacity - writer->size) {
        const size_t capacity = 2 * (writer->size + size);
        uint8_t *grown = realloc(writer->bytes, capacity);
        if (!grown)
            return false;
        writer->bytes = grown;
        writer->capacity = capacity;
    }
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
    return true;
}

static pb_ostream_t stream_to(ph_proto_writer *writer)
{
    return (pb_ostream_t){.callback = write_bytes, .state = writer, .max_size = SIZE_MAX};
}

void ph_proto_put_integer(ph_proto_writer *writer, uint32_t number, uint64_t value)
{
    pb_ostream_t stream = stream_to(writer);
    if (value != 0 && !writer->has_failed)
        writer->has_failed =
            !pb_encode_tag(&stream, PB_WT_VARINT, number) || !pb_encode_varint(&stream, value);
}

static void put_delimited(ph_proto_writer *writer, uint32_t number, const void *bytes, size_t size)
{
    pb_ostream_t stream = stream_to(writer);
    if (!writer->has_failed)
        writer->has_failed = !pb_encode_tag(&stream, PB_WT_STRING, number) ||
                             !pb_encode_string(&stream, bytes, size);
}

void ph_proto_put_bytes(ph_proto_writer *writer, uint32_t number, const void *bytes, size_t size)
{
    if (size > 0)
        put_delimited(writer, number, bytes, size);
}

void ph_proto_put_string(ph_proto_writer *writer, uint32_t number, const char *text)
{
    const size_t size = strlen(text);
    ph_proto_put_bytes(writer, number, text, size);
    json_t *valid = json_string(text);
    if (!valid && size > 0 && !writer->has_failed)
        keep_ascii((char *)writer->bytes + writer->size - size, size);
    json_decref(valid);
}

void ph_proto_put_message(ph_proto_writer *writer, uint32_t number, ph_proto_writer *nested)
{
    writer->has_failed |= nested->has_failed;
    put_delimited(writer, number, nested->bytes, nested->size);
    ph_proto_writer_free(nested);
}

void ph_proto_writer_free(ph_proto_writer *writer)
{
    free(writer->bytes);
    *writer = (ph_proto_writer){0};
}
