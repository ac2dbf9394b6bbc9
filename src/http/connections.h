/* Accepts connections up to a limit, and closes those whose clients stall.
 *
 * The HTTP library's own timeout restarts with every byte, so it never ends a client that sends
 * very slowly. Here a request's headers, and a reply, must each pass within the timeout. A body
 * may fall at most the timeout behind PH_LEAST_BYTES_PER_SECOND. At the limit, the connection that
 * is furthest behind is closed early, to make room. */
#ifndef PH_HTTP_CONNECTIONS_H
#define PH_HTTP_CONNECTIONS_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

enum { PH_LEAST_BYTES_PER_SECOND = 16384 };

typedef struct ph_connections ph_connections;
typedef struct ph_connection ph_connection;

typedef enum {
    PH_READING_REQUEST,  /* This includes waiting for the next request. */
    PH_HANDLING_REQUEST, /* The service is working, so the timeout does not run. */
    PH_WRITING_REPLY,
} ph_connection_state;

typedef struct {
    int listener;
    unsigned limit;
    double timeout;
    /* Takes over an accepted socket, whatever the outcome. If it returns true, it must later call
     * ph_connection_add and then ph_connection_remove. */
    bool (*serve)(void *user, int socket, const struct sockaddr *peer, socklen_t size);
    void *user;
} ph_connections_settings;

/* Starts accepting. It sets `out` before the first call of `serve`, and to null on failure. */
ph_status ph_connections_start(ph_connections **out, const ph_connections_settings *settings,
                               ph_error *error);

/* Stops accepting, and gives requests in progress up to `grace` seconds. Accepts null. */
void ph_connections_stop(ph_connections *all, double grace);

/* Call it after ph_connections_stop, once every connection has been removed. Accepts null. */
void ph_connections_destroy(ph_connections *all);

unsigned ph_connections_count(ph_connections *all);

/* The socket must stay open until ph_connection_remove. If memory runs out, this shuts the socket
 * down and returns null, which must be passed to ph_connection_remove too. */
ph_connection *ph_connection_add(ph_connections *all, int socket);
void ph_connection_remove(ph_connections *all, ph_connection *connection);

/* Also restarts the timeout. */
void ph_connection_set_state(ph_connections *all, ph_connection *connection,
                             ph_connection_state state);

/* Extends the timeout by the time that so many bytes of a body may take. */
void ph_connection_count_bytes(ph_connections *all, ph_connection *connection, size_t bytes);

#endif
