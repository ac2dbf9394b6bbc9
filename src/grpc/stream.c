/* The life of one call: its headers, its message, its thread and its timeouts. */
#include "grpc/transport.h"

#include "base/clock.h"
#include "base/integer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>

/* The first is cuzk's limit too. A message may fall at most the client timeout behind the second.
 */
enum { LARGEST_MESSAGE = 128 << 20, LEAST_BYTES_PER_SECOND = 16384 };
enum { STACK_BYTES = 1 << 20 };

static double timeout_from_now(const ph_h2_stream *stream)
{
    return ph_monotonic_seconds() + stream->server->service.settings.client_timeout;
}

ph_h2_stream *ph_h2_stream_open(ph_h2_connection *connection, int32_t id)
{
    ph_grpc *server = connection->server;
    ph_h2_stream *stream = server->stream_count < server->service.settings.most_calls
                               ? calloc(1, sizeof *stream)
                               : NULL;
    if (!stream)
        return NULL;
    stream->server = server;
    stream->connection = connection;
    stream->id = id;
    stream->deadline = INFINITY;
    stream->stalls_at = timeout_from_now(stream);
    ph_rpc_init(&stream->call, &server->service);
    LIST_INSERT_HEAD(&server->streams, stream, link);
    server->stream_count++;
    connection->stream_count++;
    return stream;
}

static void mark_answered(ph_h2_stream *stream)
{
    stream->state = PH_ANSWERED;
    stream->stalls_at = timeout_from_now(stream);
    if (stream->has_thread)
        ph_rpc_abandon(&stream->call);
    else
        ph_rpc_drop_message(&stream->call);
}

static void refuse(ph_h2_stream *stream, ph_grpc_code code, const char *message)
{
    ph_error error;
    ph_error_set(&error, "%s", message);
    ph_h2_send_error(stream->connection, stream->id, stream->has_grpc_type ? "200" : "415", code,
                     &error);
    mark_answered(stream);
}

static void refuse_if_failed(ph_h2_stream *stream, ph_status status)
{
    if (status != PH_OK)
        refuse(stream, ph_grpc_code_of(status), stream->call.error.message);
}

void ph_h2_stream_take_header(ph_h2_stream *stream, const char *name, const char *value)
{
    double seconds = INFINITY;
    if (strcmp(name, ":path") == 0) {
        snprintf(stream->path.text, sizeof stream->path.text, "%s", value);
    } else if (strcmp(name, ":method") == 0) {
        stream->is_post = strcmp(value, "POST") == 0;
    } else if (strcmp(name, "content-type") == 0) {
        stream->has_grpc_type = ph_is_grpc_type(value);
    } else if (strcmp(name, "grpc-timeout") == 0) {
        stream->has_bad_timeout |= !ph_grpc_parse_timeout(&seconds, value);
        stream->deadline = ph_monotonic_seconds() + seconds;
    }
}

void ph_h2_stream_end_headers(ph_h2_stream *stream)
{
    ph_rpc *call = &stream->call;
    if (stream->state != PH_RECEIVING)
        return;
    stream->method = ph_grpc_method_at(stream->path.text);
    if (!stream->is_post || !stream->has_grpc_type) {
        refuse(stream, PH_GRPC_INVALID_ARGUMENT,
               "this address takes only gRPC: a POST with the content-type application/grpc");
    } else if (!stream->method) {
        ph_error_set(&call->error, "there is no method %s", stream->path.text);
        refuse(stream, PH_GRPC_UNIMPLEMENTED, call->error.message);
    } else if (stream->has_bad_timeout) {
        refuse(stream, PH_GRPC_INVALID_ARGUMENT, "the header grpc-timeout is malformed");
    } else if (stream->method->takes_proofs) {
        call->spool.limit =
            ph_min(LARGEST_MESSAGE, ph_jobs_settings_of(call->service->jobs)->max_input);
    } else {
        call->spool.limit = PH_SMALL_MESSAGE_BYTES;
    }
}

void ph_h2_stream_take_data(ph_h2_stream *stream, const uint8_t *bytes, size_t size)
{
    if (stream->state != PH_RECEIVING)
        return;
    ph_status status = ph_spool_append(&stream->call.spool, bytes, size, &stream->call.error);
    if (status == PH_OK)
        status = ph_grpc_take_disk_space(&stream->call, stream->method->handle == ph_grpc_prove);
    stream->stalls_at =
        fmin(timeout_from_now(stream), stream->stalls_at + (double)size / LEAST_BYTES_PER_SECOND);
    refuse_if_failed(stream, status);
}

static void *handle(void *user)
{
    ph_h2_stream *stream = user;
    ph_rpc *call = &stream->call;
    stream->status = stream->method->handle(call);
    if (stream->status == PH_OK && call->reply.has_failed)
        stream->status = ph_fail_memory(&call->error);
    ph_rpc_drop_message(call);
    stream->is_handled = true;
    eventfd_write(stream->server->wakeup, 1);
    return NULL;
}

static ph_status start_thread(ph_h2_stream *stream)
{
    ph_rpc *call = &stream->call;
    PH_TRY(ph_spool_finish(&call->message, &call->spool, &call->error));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int code = pthread_create(&stream->thread, &attributes, handle, stream);
    pthread_attr_destroy(&attributes);
    if (code != 0) {
        ph_error_set_system(&call->error, code, "start", "a thread for the call");
        return PH_NO_MEMORY;
    }
    stream->has_thread = true;
    stream->state = PH_HANDLING;
    stream->stalls_at = INFINITY;
    return PH_OK;
}

void ph_h2_stream_end_request(ph_h2_stream *stream)
{
    if (stream->state == PH_RECEIVING)
        refuse_if_failed(stream, start_thread(stream));
}

void ph_h2_stream_detach(ph_h2_stream *stream)
{
    stream->connection->stream_count--;
    stream->connection->idle_since = ph_monotonic_seconds();
    stream->connection = NULL;
    mark_answered(stream);
    if (!stream->has_thread) /* The client may open another stream in the same packet. */
        ph_h2_stream_free(stream);
}

void ph_h2_stream_free(ph_h2_stream *stream)
{
    if (stream->has_thread)
        pthread_join(stream->thread, NULL);
    LIST_REMOVE(stream, link);
    stream->server->stream_count--;
    ph_rpc_destroy(&stream->call);
    free(stream);
}

static void finish_handling(ph_h2_stream *stream)
{
    pthread_join(stream->thread, NULL);
    stream->has_thread = false;
    if (stream->state != PH_HANDLING)
        return;
    refuse_if_failed(stream, stream->status);
    if (stream->status == PH_OK) {
        ph_h2_send_reply(stream);
        mark_answered(stream);
    }
}

static void check_timeouts(ph_h2_stream *stream, double now)
{
    if (stream->state == PH_ANSWERED)
        stream->connection->must_close |= now >= stream->stalls_at;
    else if (now >= stream->deadline)
        refuse(stream, PH_GRPC_DEADLINE_EXCEEDED, "the call's deadline has passed");
    else if (now >= stream->stalls_at)
        refuse(stream, PH_GRPC_DEADLINE_EXCEEDED,
               "the message stalled for longer than the service's --client-timeout");
    else if (stream->state == PH_RECEIVING && stream->server->is_stopping)
        refuse(stream, PH_GRPC_UNAVAILABLE, "the service is stopping");
}

double ph_h2_stream_advance(ph_h2_stream *stream, double now)
{
    if (stream->has_thread && stream->is_handled)
        finish_handling(stream);
    if (!stream->connection) {
        if (!stream->has_thread)
            ph_h2_stream_free(stream);
        return INFINITY;
    }
    check_timeouts(stream, now);
    return stream->state == PH_ANSWERED ? stream->stalls_at
                                        : fmin(stream->deadline, stream->stalls_at);
}
