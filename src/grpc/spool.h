/* Receives the one message of a call. Any but a small one goes to a temporary file. */
#ifndef PH_GRPC_SPOOL_H
#define PH_GRPC_SPOOL_H

#include "base/input.h"
#include "grpc/wire.h"

enum { PH_SMALL_MESSAGE_BYTES = 4096 };

/* Start from {.limit = limit}. */
typedef struct {
    uint64_t limit; /* On the message's size. */
    uint8_t prefix[PH_GRPC_PREFIX_BYTES];
    size_t prefix_size;
    uint64_t size; /* As the prefix gives it. */
    uint64_t received;
    uint8_t small[PH_SMALL_MESSAGE_BYTES];
    int file;
    bool has_file;
} ph_spool;

/* Takes the next bytes of the stream. A message that is compressed, or over the limit, is refused
 * as soon as its prefix has arrived. */
ph_status ph_spool_append(ph_spool *spool, const uint8_t *bytes, size_t size, ph_error *error);

/* For a spool that has a file: gives the message, with zeros for the bytes that are yet to come. */
ph_status ph_spool_peek(ph_input *message, const ph_spool *spool, ph_error *error);

/* The stream has ended. Gives the message, which borrows the spool. */
ph_status ph_spool_finish(ph_input *message, const ph_spool *spool, ph_error *error);

/* It may be called more than once. */
void ph_spool_close(ph_spool *spool);

#endif
