/* Data that is too large for one message. It is stored as chunks, with one digest over them all.
 *
 * A chunk's subject is FARM.payload.FRONT.JOB.NAME.OFFSET, so sending it twice does no harm, and a
 * reader need not know the sender's chunk size. One chunk is in memory at a time. */
#ifndef PH_FARM_PAYLOAD_H
#define PH_FARM_PAYLOAD_H

#include "farm/message.h"
#include "farm/streams.h"

/* The job that a payload belongs to. Once `is_abandoned` is set, the transfer ends with
 * PH_CANCELLED. */
typedef struct {
    const ph_broker *broker;
    const ph_address *owner; /* Its partition is ignored. */
    const atomic_bool *is_abandoned;
} ph_payload_transfer;

/* Finds the size and the digest. `name` is a token. */
ph_status ph_payload_describe(ph_payload *payload, const char *name, const ph_input *source,
                              ph_error *error);

/* Does nothing if the payload is there already. */
ph_status ph_payload_send(ph_payload_transfer transfer, const ph_payload *payload,
                          const ph_input *source, ph_error *error);

/* Writes the payload over the start of a file. PH_BAD_INPUT means that it is missing or damaged. */
ph_status ph_payload_fetch(int descriptor, ph_payload_transfer transfer, const ph_payload *payload,
                           ph_error *error);

/* `name` is a payload's, or "*" for all those of the job. */
ph_status ph_payload_purge(const ph_broker *broker, const ph_address *owner, const char *name,
                           ph_error *error);

#endif
