/* A connection to NATS that reconnects by itself, and plain messages over it. Any thread may use
 * it.
 *
 * While NATS is out of reach, calls fail at once with PH_UNREACHABLE. */
#ifndef PH_FARM_BROKER_H
#define PH_FARM_BROKER_H

#include "base/json.h"
#include "farm/names.h"
#include "farm/settings.h"

#include <math.h>
#include <nats/nats.h>
#include <stdatomic.h>

/* `handle` is called for each message on the subject, on a thread of the library's. */
typedef struct {
    ph_subject subject;
    void (*handle)(void *context, const natsMsg *message);
    void *context;
    natsSubscription *subscription;
} ph_subscriber;

/* Its owner sets the first three members before opening it. It may not move. */
typedef struct {
    const ph_farm_settings *settings;
    const char *farm;
    ph_subscriber subscribers[3];
    natsOptions *options;
    natsConnection *_Atomic connection; /* Null until the broker has first been reached. */
    atomic_uint connections;            /* How many times it has been reached. */
    jsCtx *jetstream;
    double retry_at;
} ph_broker;

/* It fails if the broker refuses the connection, but not if no broker is ready yet. A process may
 * call it only once. */
ph_status ph_broker_open(ph_broker *broker, const char *role, ph_error *error);
/* One thread calls this often. It makes the first connection, if that is still to be made, and
 * fails once the broker refuses us, as after a change of password. */
ph_status ph_broker_keep_open(ph_broker *broker, ph_error *error);
/* Waits for the handlers to return. */
void ph_broker_close(ph_broker *broker);

bool ph_broker_is_up(const ph_broker *broker);

/* Waits until the broker has read all that was sent, and we have read all that it had for us. */
bool ph_broker_round_trip(const ph_broker *broker, double seconds);

/* Sends text with no retry, and frees it. Accepts null. */
void ph_broker_send(const ph_broker *broker, const char *subject, char *text);

ph_text ph_message_text(const natsMsg *message);

/* PH_OK for NATS_OK, and otherwise PH_UNREACHABLE with "cannot ACTION: REASON". */
ph_status ph_nats_status(natsStatus status, const char *action, ph_error *error);

static inline int64_t ph_milliseconds(double seconds)
{
    return (int64_t)fmax(1, ceil(seconds * 1e3));
}

#endif
