/* One HTTP/2 connection, on libnghttp2. */
#include "grpc/transport.h"

#include "base/clock.h"
#include "base/integer.h"

#include <stdlib.h>
#include <unistd.h>

/* Data goes to disk as it is read, so the windows take no memory here. They bound what a client
 * can have sent ahead of a new call, which is all the delay that large uploads cause a small one.
 */
enum { STREAM_WINDOW = 1 << 20, CONNECTION_WINDOW = 4 << 20 };
enum { MOST_HEADER_BYTES = 16 << 10 };

static ph_h2_stream *stream_of(nghttp2_session *session, int32_t id)
{
    return nghttp2_session_get_stream_user_data(session, id);
}

static bool is_request(const nghttp2_frame *frame)
{
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static bool ends_stream(const nghttp2_frame *frame)
{
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           (frame->hd.flags & NGHTTP2_FLAG_END_STREAM);
}

static ssize_t on_send(nghttp2_session *session, const uint8_t *bytes, size_t size, int flags,
                       void *user)
{
    (void)session, (void)flags;
    ph_h2_connection *connection = user;
    const ssize_t sent = send(connection->socket, bytes, size, MSG_NOSIGNAL);
    if (sent >= 0)
        return sent;
    connection->is_blocked = errno == EAGAIN || errno == EINTR;
    return connection->is_blocked ? NGHTTP2_ERR_WOULDBLOCK : NGHTTP2_ERR_CALLBACK_FAILURE;
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *connection)
{
    const int32_t id = frame->hd.stream_id;
    if (is_request(frame))
        nghttp2_session_set_stream_user_data(session, id, ph_h2_stream_open(connection, id));
    return 0;
}

/* The library ends both texts with a zero byte, and refuses one inside them. */
static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_size, const uint8_t *value, size_t value_size, uint8_t flags,
                     void *user)
{
    (void)name_size, (void)value_size, (void)flags, (void)user;
    ph_h2_stream *stream = stream_of(session, frame->hd.stream_id);
    if (stream && is_request(frame))
        ph_h2_stream_take_header(stream, (const char *)name, (const char *)value);
    return 0;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *bytes,
                   size_t size, void *user)
{
    (void)flags, (void)user;
    ph_h2_stream *stream = stream_of(session, id);
    if (stream)
        ph_h2_stream_take_data(stream, bytes, size);
    return 0;
}

static void refuse_extra_call(ph_h2_connection *connection, int32_t id)
{
    ph_error error;
    ph_error_set(&error, "the service takes %u calls at once. Try again later.",
                 connection->server->service.settings.most_calls);
    ph_h2_send_error(connection, id, "200", PH_GRPC_RESOURCE_EXHAUSTED, &error);
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *connection)
{
    ph_h2_stream *stream = stream_of(session, frame->hd.stream_id);
    if (is_request(frame) && !stream)
        refuse_extra_call(connection, frame->hd.stream_id);
    else if (is_request(frame))
        ph_h2_stream_end_headers(stream);
    if (stream && ends_stream(frame))
        ph_h2_stream_end_request(stream);
    return 0;
}

/* After an early error, this tells the client to stop sending its message. */
static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    (void)user;
    const int32_t id = frame->hd.stream_id;
    if (ends_stream(frame) && nghttp2_session_get_stream_remote_close(session, id) == 0 &&
        nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, id, NGHTTP2_NO_ERROR) != 0)
        return NGHTTP2_ERR_CALLBACK_FAILURE;
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t id, uint32_t code, void *user)
{
    (void)code, (void)user;
    ph_h2_stream *stream = stream_of(session, id);
    nghttp2_session_set_stream_user_data(session, id, NULL);
    if (stream)
        ph_h2_stream_detach(stream);
    return 0;
}

static bool create_session(ph_h2_connection *connection)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *options = NULL;
    bool is_created =
        nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&options) == 0;
    if (is_created) {
        nghttp2_session_callbacks_set_send_callback(callbacks, on_send);
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
        nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
        nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
        nghttp2_option_set_no_closed_streams(options, true);
        is_created =
            nghttp2_session_server_new2(&connection->session, callbacks, connection, options) == 0;
    }
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    return is_created;
}

static bool send_settings(const ph_h2_connection *connection)
{
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, connection->server->service.settings.most_calls},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, STREAM_WINDOW},
        {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, MOST_HEADER_BYTES}};
    nghttp2_session *session = connection->session;
    return nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings, PH_LENGTH(settings)) ==
               0 &&
           nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0,
                                                 CONNECTION_WINDOW) == 0;
}

void ph_h2_connection_open(ph_grpc *server, int socket)
{
    ph_h2_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        close(socket);
        return;
    }
    *connection = (ph_h2_connection){
        .server = server, .socket = socket, .idle_since = ph_monotonic_seconds()};
    LIST_INSERT_HEAD(&server->connections, connection, link);
    server->connection_count++;
    if (!create_session(connection) || !send_settings(connection))
        ph_h2_connection_close(connection);
}

void ph_h2_connection_close(ph_h2_connection *connection)
{
    ph_grpc *server = connection->server;
    if (connection->session && !connection->must_close &&
        nghttp2_session_terminate_session(connection->session, NGHTTP2_NO_ERROR) == 0)
        ph_h2_connection_write(connection);
    nghttp2_session_del(connection->session);
    for (ph_h2_stream *next = LIST_FIRST(&server->streams); next;) {
        ph_h2_stream *stream = next;
        next = LIST_NEXT(stream, link);
        if (stream->connection == connection)
            ph_h2_stream_detach(stream);
    }
    close(connection->socket);
    LIST_REMOVE(connection, link);
    server->connection_count--;
    free(connection);
}

/* It reads one buffer, so that a busy connection cannot hold up the others. */
void ph_h2_connection_read(ph_h2_connection *connection)
{
    uint8_t *buffer = connection->server->buffer;
    const ssize_t size = recv(connection->socket, buffer, sizeof connection->server->buffer, 0);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size <= 0 || nghttp2_session_mem_recv(connection->session, buffer, (size_t)size) < 0)
        connection->must_close = true;
    if (size > 0)
        explicit_bzero(buffer, (size_t)size);
}

void ph_h2_connection_write(ph_h2_connection *connection)
{
    nghttp2_session *session = connection->session;
    connection->is_blocked = false;
    if (connection->must_close || nghttp2_session_send(session) != 0 ||
        (!nghttp2_session_want_read(session) && !nghttp2_session_want_write(session)))
        connection->must_close = true;
}
