/* Lets connections in while there is room, and puts out those that stall.
 *
 * The HTTP library's own timeout restarts with every byte, so a client that trickles would never
 * meet it. Here a request's head, and a reply, must each pass within the timeout, and a body may
 * fall no further than that behind a least rate. When room is short, whoever is furthest behind
 * goes sooner. */
#ifndef PH_HTTP_GATE_H
#define PH_HTTP_GATE_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

enum { PH_LEAST_BYTES_PER_SECOND = 16384 };

typedef struct ph_gate ph_gate;
typedef struct ph_visitor ph_visitor;

typedef enum {
    PH_SENDING,   /* A request, or nothing yet. */
    PH_SERVED,    /* The service is at work, so no time counts. */
    PH_RECEIVING, /* A reply. */
} ph_client_state;

typedef struct {
    int listener;
    unsigned capacity;
    double timeout;
    /* Takes over a connection, even if it fails. One that it takes must enter, and then leave. */
    bool (*admit)(void *user, int socket, const struct sockaddr *peer, socklen_t size);
    void *user;
} ph_gate_settings;

/* Sets `out` before the first call of `admit`. */
ph_status ph_gate_open(ph_gate **out, const ph_gate_settings *settings, ph_error *error);

/* Admits no more, and gives requests in progress up to `grace` seconds. Accepts null. */
void ph_gate_shut(ph_gate *gate, double grace);

/* Once it is shut and every visitor has left. Accepts null. */
void ph_gate_destroy(ph_gate *gate);

/* The socket stays open until the visitor leaves. Null for lack of memory: leave all the same. */
ph_visitor *ph_gate_enter(ph_gate *gate, int socket);
void ph_gate_leave(ph_gate *gate, ph_visitor *visitor);

/* Starts the visitor's time afresh. */
void ph_gate_note(ph_gate *gate, ph_visitor *visitor, ph_client_state activity);

/* Gives it the time that this much of a body is worth. */
void ph_gate_credit(ph_gate *gate, ph_visitor *visitor, size_t bytes);

unsigned ph_gate_count(ph_gate *gate);

#endif
