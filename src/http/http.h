/* HTTP and TLS, on libmicrohttpd. Each connection has a thread, so a route may simply block. */
#ifndef PH_HTTP_HTTP_H
#define PH_HTTP_HTTP_H

#include "http/secrets.h"
#include "jobs/jobs.h"

typedef struct {
    const char *listen; /* HOST:PORT. */
    double client_timeout;
    unsigned most_connections;
    bool has_rapidsnark_routes;
} ph_http_settings;

typedef struct ph_http ph_http;

/* Answers requests on the listening socket. It borrows the secrets, the host and the jobs. */
ph_status ph_http_start(ph_http **out, const ph_http_settings *settings, int listener,
                        ph_secrets *secrets, const ph_host *host, ph_jobs *jobs, ph_error *error);

/* Replies that are under way get a moment to finish. Accepts null. */
void ph_http_stop(ph_http *http);

#endif
