/* Addresses written as HOST:PORT, with an IPv6 host in brackets, and the socket that listens. */
#ifndef PH_HTTP_ADDRESS_H
#define PH_HTTP_ADDRESS_H

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    int socket;       /* Non-blocking, or -1. */
    char address[96]; /* With the port that it got. */
} ph_listener;

/* Any address but loopback is refused, before it is bound, unless `has_token`. Close the listener
 * even if this fails. */
ph_status ph_listen(ph_listener *listener, const char *address, bool has_token, ph_error *error);
void ph_listener_close(ph_listener *listener);

/* Whether HOST or HOST:PORT is localhost or a loopback address. It looks no name up. */
bool ph_names_loopback(const char *authority);

#endif
