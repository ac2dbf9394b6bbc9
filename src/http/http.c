#include "http/http.h"

#include "base/integer.h"
#include "base/log.h"
#include "base/memory.h"
#include "http/certificate.h"
#include "http/routes.h"

#include <microhttpd.h>
#include <poll.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { CONNECTION_BYTES = 64 << 10, STACK_BYTES = 1 << 20 };

typedef struct {
    ph_request request;
    ph_connection *tracked;
    ph_problem problem;
    bool has_unread_body;
    bool is_head;
} exchange;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static bool add_header(struct MHD_Response *response, const char *name, const char *value)
{
    return !value || !*value || MHD_add_response_header(response, name, value) == MHD_YES;
}

static bool add_headers(struct MHD_Response *response, const ph_request *request)
{
    const ph_reply *reply = &request->reply;
    const ph_http *http = request->http;
    const bool is_near_limit =
        ph_connections_count(http->connections) > http->settings.most_connections / 8 * 7;
    return add_header(response, "Content-Type", reply->type) &&
           add_header(response, "Cache-Control", "no-store") &&
           add_header(response, "X-Content-Type-Options", "nosniff") &&
           add_header(response, "Content-Security-Policy",
                      "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'") &&
           add_header(response, "Location", reply->location) &&
           add_header(response, "ETag", reply->entity_tag) &&
           add_header(response, "Allow", reply->allow) &&
           add_header(response, "Retry-After", reply->retry_after) &&
           add_header(response, "WWW-Authenticate", reply->challenge) &&
           add_header(response, "Connection", is_near_limit ? "close" : NULL);
}

/* This makes the library close the connection before the reply is complete. */
static ssize_t cut_short(const ph_error *cause)
{
    ph_log_at(PH_LOG_WARNING, "a reply was cut short: %s", cause->message);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

static ssize_t read_reply(void *user, uint64_t offset, char *out, size_t room)
{
    ph_reply *reply = user;
    const size_t size = ph_min(room, reply->size + reply->inserted_size - offset);
    ph_error error;
    return ph_reply_read(reply, out, offset, size, &error) == PH_OK ? (ssize_t)size
                                                                    : cut_short(&error);
}

static ssize_t read_key(void *stream, uint64_t offset, char *out, size_t room)
{
    (void)offset;
    size_t size = 0;
    ph_error error;
    if (ph_key_stream_read(stream, out, &size, room, &error) != PH_OK)
        return cut_short(&error);
    return size > 0 ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
}

static struct MHD_Response *create_response(ph_reply *reply)
{
    if (reply->key)
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PH_SMALL_REPLY_BYTES, read_key,
                                                 reply->key, NULL);
    if (reply->inserted)
        return MHD_create_response_from_callback(reply->size + reply->inserted_size,
                                                 PH_SMALL_REPLY_BYTES, read_reply, reply, NULL);
    return reply->body
               ? MHD_create_response_from_buffer(reply->size, reply->body, MHD_RESPMEM_PERSISTENT)
               : NULL;
}

static enum MHD_Result answer(exchange *current, struct MHD_Connection *connection)
{
    ph_request *request = &current->request;
    ph_reply *reply = &request->reply;
    ph_connection_set_state(request->http->connections, current->tracked, PH_HANDLING_REQUEST);
    ph_request_answer(request, current->problem);
    ph_connection_set_state(request->http->connections, current->tracked, PH_WRITING_REPLY);
    struct MHD_Response *response = create_response(reply);
    if (!response)
        return MHD_NO;
    /* libmicrohttpd 0.9.75 would send a last chunk even for HEAD. This turns chunks off. */
    if (current->is_head && reply->key)
        MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    const enum MHD_Result result = add_headers(response, request)
                                       ? MHD_queue_response(connection, reply->status, response)
                                       : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result take_parameter(void *user, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    exchange *current = user;
    current->problem = ph_request_take_parameter(&current->request, name, value);
    return current->problem ? MHD_NO : MHD_YES;
}

static exchange *open_exchange(ph_http *http, struct MHD_Connection *connection)
{
    ph_connection *tracked =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange *current = tracked ? aligned_alloc(alignof(exchange), sizeof *current) : NULL;
    if (!current)
        return NULL;
    const ph_headers headers = {
        .credentials = {.authorization = header(connection, "Authorization"),
                        .host = header(connection, "Host"),
                        .origin = header(connection, "Origin")},
        .content_length = header(connection, "Content-Length"),
        .content_type = header(connection, "Content-Type"),
        .idempotency_key = header(connection, "Idempotency-Key"),
        .priority = header(connection, "Priority")};
    *current =
        (exchange){.request = {.http = http, .socket = socket_of(connection), .headers = headers},
                   .tracked = tracked};
    return current;
}

/* If the headers already give a problem, it is answered at once, so that the client need not send
 * its body. The connection cannot be reused after that. */
static enum MHD_Result take_headers(exchange *current, struct MHD_Connection *connection,
                                    const char *method, const char *path)
{
    ph_request *request = &current->request;
    ph_connection_set_state(request->http->connections, current->tracked, PH_HANDLING_REQUEST);
    current->is_head = strcmp(method, "HEAD") == 0;
    current->problem = ph_request_route(request, method, path);
    if (!current->problem)
        MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, take_parameter, current);
    if (!current->problem)
        current->problem = ph_request_begin(request);
    const char *length = request->headers.content_length;
    const bool has_body =
        (length && strcmp(length, "0") != 0) || header(connection, "Transfer-Encoding");
    current->has_unread_body = current->problem && has_body;
    if (current->has_unread_body)
        return answer(current, connection);
    ph_connection_set_state(request->http->connections, current->tracked, PH_READING_REQUEST);
    return MHD_YES;
}

/* The library cannot start a reply in the middle of a body, so the bytes after a problem are read
 * and dropped. Only bytes that are stored extend the client's timeout. */
static void take_body(exchange *current, const char *bytes, size_t size)
{
    ph_request *request = &current->request;
    if (!current->problem)
        current->problem = ph_request_take_body(request, bytes, size);
    if (request->upload.is_open)
        ph_connection_count_bytes(request->http->connections, current->tracked, size);
}

static enum MHD_Result on_request(void *http, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *size, void **context)
{
    (void)version;
    if (!*context) {
        *context = open_exchange(http, connection);
        return *context ? take_headers(*context, connection, method, path) : MHD_NO;
    }
    if (*size == 0)
        return answer(*context, connection);
    take_body(*context, bytes, *size);
    *size = 0;
    return MHD_YES;
}

/* Closing with unread bytes would reset the connection, and a client that is still sending would
 * never see its reply. If the client does not close, its timeout ends this loop. */
static void discard_until_closed(int socket)
{
    char never_written[16 << 10]; /* On TCP, MSG_TRUNC drops bytes without a copy. */
    struct pollfd watched = {.fd = socket, .events = POLLIN};
    shutdown(socket, SHUT_WR);
    while (poll(&watched, 1, -1) > 0 && !(watched.revents & (POLLHUP | POLLERR)) &&
           recv(socket, never_written, sizeof never_written, MSG_TRUNC) > 0)
        continue;
}

static void on_completed(void *user, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode reason)
{
    (void)connection;
    const ph_http *http = user;
    exchange *current = *context;
    if (!current)
        return;
    ph_request_close(&current->request);
    ph_connection_set_state(http->connections, current->tracked, PH_READING_REQUEST);
    if (current->has_unread_body && reason == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        discard_until_closed(current->request.socket);
    free(current);
    *context = NULL;
}

static void on_connection(void *user, struct MHD_Connection *connection, void **tracked,
                          enum MHD_ConnectionNotificationCode event)
{
    const ph_http *http = user;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *tracked = ph_connection_add(http->connections, socket_of(connection));
    else
        ph_connection_remove(http->connections, *tracked);
}

/* The routes decode each segment themselves, so that %2F and %00 cannot change a path's shape. */
static size_t keep_escapes(void *user, struct MHD_Connection *connection, char *text)
{
    (void)user, (void)connection;
    return strlen(text);
}

static bool serve(void *daemon, int socket, const struct sockaddr *peer, socklen_t size)
{
    return MHD_add_connection(daemon, socket, peer, size) == MHD_YES;
}

static struct MHD_Daemon *start_daemon(ph_http *http, bool has_tls)
{
    struct MHD_OptionItem tls[] = {
        {has_tls ? MHD_OPTION_HTTPS_CERT_CALLBACK2 : MHD_OPTION_END, 0,
         __extension__(void *) ph_certificate_retrieve},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                           MHD_USE_ITC | MHD_USE_NO_LISTEN_SOCKET | (has_tls ? MHD_USE_TLS : 0);
    /* The limit that matters is the one in connections.c, so the library's is set well above it. */
    // clang-format off
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, http,
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, http,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
                            MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
                            MHD_OPTION_CONNECTION_LIMIT, 2 * http->settings.most_connections,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
                            MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
                            MHD_OPTION_ARRAY, tls,
                            MHD_OPTION_END);
    // clang-format on
}

static ph_status start(ph_http *http, int listener, ph_error *error)
{
    const ph_http_settings *settings = &http->settings;
    const bool has_tls = ph_secrets_have_certificate(http->secrets);
    if (has_tls && MHD_is_feature_supported(MHD_FEATURE_HTTPS_CERT_CALLBACK2) != MHD_YES)
        return ph_fail(error, PH_BAD_ARGUMENT, "this libmicrohttpd was built without TLS");
    http->daemon = start_daemon(http, has_tls);
    if (!http->daemon)
        return ph_fail_system(error, errno, "start", "the HTTP server");
    const ph_connections_settings connections = {.listener = listener,
                                                 .limit = settings->most_connections,
                                                 .timeout = settings->client_timeout,
                                                 .serve = serve,
                                                 .user = http->daemon};
    return ph_connections_start(&http->connections, &connections, error);
}

ph_status ph_http_start(ph_http **out, const ph_http_settings *settings, int listener,
                        ph_secrets *secrets, const ph_host *host, ph_jobs *jobs, ph_error *error)
{
    ph_http *http = malloc(sizeof *http);
    if (!http)
        return ph_fail_memory(error);
    *http = (ph_http){.settings = *settings, .host = host, .jobs = jobs, .secrets = secrets};
    pthread_mutex_init(&http->latest_input.lock, NULL);
    pthread_mutex_init(&http->listings.lock, NULL);
    pthread_cond_init(&http->listings.released, NULL);
    const ph_status status = start(http, listener, error);
    if (status == PH_OK)
        *out = http;
    else
        ph_http_stop(http);
    return status;
}

void ph_http_stop(ph_http *http)
{
    const double grace_seconds = 1;
    if (!http)
        return;
    ph_connections_stop(http->connections, grace_seconds);
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    ph_connections_destroy(http->connections);
    pthread_mutex_destroy(&http->latest_input.lock);
    pthread_mutex_destroy(&http->listings.lock);
    pthread_cond_destroy(&http->listings.released);
    free(http);
}
