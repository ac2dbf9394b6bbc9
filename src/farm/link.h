/* A connection to NATS that mends itself, and plain messages over it. Any thread may use it.
 *
 * While NATS is out of reach, calls fail at once with PH_IO_ERROR. Nothing is held back for later,
 * since by then it would be stale. */
#ifndef PH_FARM_LINK_H
#define PH_FARM_LINK_H

#include "base/json.h"
#include "farm/names.h"
#include "jobs/settings.h"

#include <nats/nats.h>

/* All zero when closed. It may not move. */
typedef struct {
    const ph_farm_settings *settings;
    const char *farm;
    natsConnection *connection;
    jsCtx *jetstream;
    bool has_library;
} ph_link;

/* A broker that is not there yet is waited for in the background. One that refuses us is an error.
 * Close the link even if this fails. A process opens one link, once. */
ph_status ph_link_open(ph_link *link, const ph_farm_settings *settings, const char *role,
                       ph_error *error);
/* After destroying its subscriptions. */
void ph_link_close(ph_link *link);

bool ph_link_is_up(const ph_link *link);

/* Fails once the broker has turned us away for good, as after a change of password. */
ph_status ph_link_check(const ph_link *link, ph_error *error);

/* Changes with each reconnection. */
uint64_t ph_link_epoch(const ph_link *link);

/* Waits until the broker has read all that was sent, and we have read all that it had for us. */
bool ph_link_round_trip(const ph_link *link, double seconds);

/* Sends text, at most once. Null counts as a failed allocation. */
bool ph_link_send(const ph_link *link, const char *subject, const char *text);

/* The reply, to destroy, or null if nobody listens or answers in time. */
natsMsg *ph_link_ask(const ph_link *link, const char *subject, const char *text, double seconds);

/* The subscription outlasts reconnections. */
ph_status ph_link_subscribe(natsSubscription **subscription, const ph_link *link,
                            const char *subject, ph_error *error);

/* The next message, to destroy, or null after `seconds`. */
natsMsg *ph_next_message(natsSubscription *subscription, double seconds);

ph_text ph_message_text(const natsMsg *message);

/* PH_OK for NATS_OK, and otherwise PH_IO_ERROR with "cannot ACTION: REASON". */
ph_status ph_nats_status(natsStatus status, const char *action, ph_error *error);

/* How long a listening thread takes to notice that it should stop. */
#define PH_LISTENING_SLICE 0.05

#endif
