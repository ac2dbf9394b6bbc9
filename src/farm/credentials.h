/* Signs in to NATS with a credentials file, which is read at each connection and so may be renewed.
 *
 * libnats can do that itself, but from 3.2 to 3.7 it leaves out a signature whose first byte is
 * zero. The broker then refuses one connection in 256, and two refusals in a row are final. We drop
 * such a connection before it is refused, and the next one brings another nonce to sign. */
#ifndef PH_FARM_CREDENTIALS_H
#define PH_FARM_CREDENTIALS_H

#include <nats/nats.h>

/* The status of a connection that was dropped for that reason, and should be tried again. */
#define PH_NONCE_RETRY NATS_ILLEGAL_STATE

/* Borrows `path` for as long as connections use the options. */
natsStatus ph_use_credentials(natsOptions *options, const char *path);

#endif
