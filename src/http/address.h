/* Addresses written as HOST:PORT, with an IPv6 host in brackets, and the socket that listens. */
#ifndef PH_HTTP_ADDRESS_H
#define PH_HTTP_ADDRESS_H

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    int socket;       /* Non-blocking. It is -1 once closed, or after a failure. */
    char address[96]; /* As bound, so port 0 has become the real port. */
} ph_listener;

/* Binds a socket to HOST:PORT and listens. Unless `has_token`, an address that is not loopback is
 * refused before it is bound. */
ph_status ph_listen(ph_listener *listener, const char *address, bool has_token, ph_error *error);
void ph_listener_close(ph_listener *listener);

/* Whether HOST or HOST:PORT is localhost or a loopback address. It makes no DNS query. */
bool ph_names_loopback(const char *authority);

#endif
