/* What the files of the HTTP/2 server share. Only the server's thread uses these, except where a
 * field says otherwise. */
#ifndef PH_GRPC_TRANSPORT_H
#define PH_GRPC_TRANSPORT_H

#include "grpc/methods.h"

#include <nghttp2/nghttp2.h>

typedef struct ph_h2_connection {
    LIST_ENTRY(ph_h2_connection) link;
    ph_grpc *server;
    int socket;
    nghttp2_session *session;
    bool is_blocked; /* The socket has no room for what is to be sent. */
    bool must_close;
    unsigned stream_count;
    double idle_since; /* It matters only while there are no streams. */
} ph_h2_connection;

/* A call and its HTTP/2 stream. It lasts until the stream has closed and the thread has ended. */
typedef struct ph_h2_stream {
    LIST_ENTRY(ph_h2_stream) link;
    ph_grpc *server;
    ph_h2_connection *connection; /* Null once the stream has closed. */
    int32_t id;
    enum { PH_RECEIVING, PH_HANDLING, PH_ANSWERED } state;

    ph_proto_name path;
    const ph_grpc_method *method;
    bool is_post;
    bool has_grpc_type;
    bool has_bad_timeout;
    double deadline;  /* From grpc-timeout, or infinite. */
    double stalls_at; /* When a client that is slow to send, or to read the reply, times out. */

    /* While there is a thread, it owns the call and `status`. It sets `is_handled` as it ends. */
    bool has_thread;
    pthread_t thread;
    atomic_bool is_handled;
    ph_status status;
    ph_rpc call;
    size_t sent; /* Bytes of the reply, with its prefix. */
} ph_h2_stream;

struct ph_grpc {
    ph_grpc_service service;
    ph_grpc_access access;
    int listener;
    int wakeup; /* An eventfd, which any thread may write. */
    pthread_t thread;
    atomic_bool is_stopping;

    LIST_HEAD(, ph_h2_connection) connections;
    unsigned connection_count;
    LIST_HEAD(, ph_h2_stream) streams;
    unsigned stream_count;
    double accepts_from;    /* Accepting pauses while the process has no descriptor to spare. */
    double logs_from;       /* Refused connections are logged at a limited rate. */
    struct pollfd *watched; /* Room for every connection, and two more. */
    uint8_t buffer[64 << 10];
};

/* connection.c */

/* Takes over the socket, whatever the outcome. */
void ph_h2_connection_open(ph_grpc *server, int socket);
/* Abandons its calls. It first sends GOAWAY, if the socket has room. */
void ph_h2_connection_close(ph_h2_connection *connection);

/* These set `must_close` if the connection has failed or ended. */
void ph_h2_connection_read(ph_h2_connection *connection);
void ph_h2_connection_write(ph_h2_connection *connection);

/* stream.c */

/* Null if there are too many calls, or no memory. */
ph_h2_stream *ph_h2_stream_open(ph_h2_connection *connection, int32_t id);
void ph_h2_stream_take_header(ph_h2_stream *stream, const char *name, const char *value);
void ph_h2_stream_end_headers(ph_h2_stream *stream);
void ph_h2_stream_take_data(ph_h2_stream *stream, const uint8_t *bytes, size_t size);
void ph_h2_stream_end_request(ph_h2_stream *stream);

/* The HTTP/2 stream has closed. */
void ph_h2_stream_detach(ph_h2_stream *stream);

/* Answers a call that has been handled or has timed out, and frees one that is finished. Returns
 * when it next needs to be called, if nothing else happens. */
double ph_h2_stream_advance(ph_h2_stream *stream, double now);

/* For a detached stream. It waits for the thread. */
void ph_h2_stream_free(ph_h2_stream *stream);

/* reply.c. After a failure these set the connection's `must_close`. */

/* Sends the call's reply, which must not change until the stream closes. */
void ph_h2_send_reply(ph_h2_stream *stream);
void ph_h2_send_error(ph_h2_connection *connection, int32_t id, const char *http_status,
                      ph_grpc_code code, const ph_error *error);

#endif
