/* A connection to NATS that reconnects by itself, and plain messages over it. Any thread may use
 * it.
 *
 * While NATS is out of reach, calls fail at once with PH_UNREACHABLE. No message is buffered for
 * later, since by then it would be out of date. */
#ifndef PH_FARM_BROKER_H
#define PH_FARM_BROKER_H

#include "base/json.h"
#include "farm/names.h"
#include "farm/settings.h"

#include <nats/nats.h>

/* All zero when closed. It may not move. */
typedef struct {
    const ph_farm_settings *settings;
    const char *farm;
    natsConnection *connection;
    jsCtx *jetstream;
    bool has_library;
} ph_broker;

/* If no broker is listening yet, this succeeds and keeps trying in the background. If the broker
 * refuses the connection, it fails. A process may call it only once. */
ph_status ph_broker_open(ph_broker *broker, const ph_farm_settings *settings, const char *role,
                         ph_error *error);
/* Destroy its subscriptions first. */
void ph_broker_close(ph_broker *broker);

bool ph_broker_is_up(const ph_broker *broker);

/* Fails once the broker has closed the connection for good, as after a change of password. */
ph_status ph_broker_check_open(const ph_broker *broker, ph_error *error);

uint64_t ph_broker_reconnections(const ph_broker *broker);

/* Waits until the broker has read all that was sent, and we have read all that it had for us. */
bool ph_broker_round_trip(const ph_broker *broker, double seconds);

/* Sends text with no retry, and returns whether it was sent. Null text is not sent. */
bool ph_broker_send(const ph_broker *broker, const char *subject, const char *text);

/* The reply, to destroy, or null if nobody listens or answers in time. */
natsMsg *ph_broker_request(const ph_broker *broker, const char *subject, const char *text,
                           double seconds);

/* The subscription outlasts reconnections. */
ph_status ph_broker_subscribe(natsSubscription **subscription, const ph_broker *broker,
                              const char *subject, ph_error *error);

/* The next message, to destroy, or null after `seconds`. */
natsMsg *ph_next_message(natsSubscription *subscription, double seconds);

ph_text ph_message_text(const natsMsg *message);

/* PH_OK for NATS_OK, and otherwise PH_UNREACHABLE with "cannot ACTION: REASON". */
ph_status ph_nats_status(natsStatus status, const char *action, ph_error *error);

/* The seconds that a thread waits for a message before it checks whether it should stop. */
#define PH_LISTEN_TIMEOUT 0.05

#endif
