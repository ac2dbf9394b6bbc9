/* HTTP and TLS, on libmicrohttpd. Each connection has a thread, so a route may simply block. */
#ifndef PH_HTTP_HTTP_H
#define PH_HTTP_HTTP_H

#include "http/front.h"

/* Start from the first field. It may not move. */
typedef struct {
    ph_front *front;
    ph_buffer certificate;
    ph_buffer private_key;
    struct MHD_Daemon *daemon;
} ph_http;

/* Reads the files for TLS, if any, and answers on the listening socket. Stop it even if this fails.
 */
ph_status ph_http_start(ph_http *http, int listener, ph_error *error);

/* Replies that are under way get a moment to finish. */
void ph_http_stop(ph_http *http);

#endif
