/* The headers, message and trailers that end a call. */
#include "grpc/transport.h"

#include "base/integer.h"

#include <stdio.h>

static const char CONTENT_TYPE[] = "application/grpc";

/* The library copies both texts. */
static nghttp2_nv header(const char *name, const char *value)
{
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value),
                        NGHTTP2_NV_FLAG_NONE};
}

static ssize_t read_reply(nghttp2_session *session, int32_t id, uint8_t *out, size_t room,
                          uint32_t *flags, nghttp2_data_source *source, void *user)
{
    (void)user;
    ph_h2_stream *stream = source->ptr;
    const ph_proto_writer *reply = &stream->call.reply;
    uint8_t prefix[PH_GRPC_PREFIX_BYTES] = {0};
    memcpy(prefix + 1, &(uint32_t){__builtin_bswap32((uint32_t)reply->size)}, sizeof(uint32_t));
    const size_t total = sizeof prefix + reply->size, size = ph_min(room, total - stream->sent);
    for (size_t i = 0; i < size; i++, stream->sent++)
        out[i] = stream->sent < sizeof prefix ? prefix[stream->sent]
                                              : reply->bytes[stream->sent - sizeof prefix];
    if (stream->sent < total)
        return (ssize_t)size;
    *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
    const nghttp2_nv trailer = header("grpc-status", "0");
    return nghttp2_submit_trailer(session, id, &trailer, 1) == 0 ? (ssize_t)size
                                                                 : NGHTTP2_ERR_CALLBACK_FAILURE;
}

void ph_h2_send_reply(ph_h2_stream *stream)
{
    const nghttp2_nv headers[] = {header(":status", "200"), header("content-type", CONTENT_TYPE)};
    const nghttp2_data_provider body = {.source.ptr = stream, .read_callback = read_reply};
    if (nghttp2_submit_response(stream->connection->session, stream->id, headers,
                                PH_LENGTH(headers), &body) != 0)
        stream->connection->must_close = true;
}

void ph_h2_send_error(ph_h2_connection *connection, int32_t id, const char *http_status,
                      ph_grpc_code code, const ph_error *error)
{
    char number[12];
    ph_grpc_message message;
    snprintf(number, sizeof number, "%u", code);
    ph_grpc_encode_message(&message, error);
    const nghttp2_nv headers[] = {
        header(":status", http_status), header("content-type", CONTENT_TYPE),
        header("grpc-status", number), header("grpc-message", message.text)};
    if (nghttp2_submit_response(connection->session, id, headers, PH_LENGTH(headers), NULL) != 0)
        connection->must_close = true;
}
