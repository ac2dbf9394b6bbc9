/* HTTP and TLS, on libmicrohttpd. Each connection has a thread, so a route may simply block. */
#ifndef PH_HTTP_HTTP_H
#define PH_HTTP_HTTP_H

#include "jobs/jobs.h"

typedef struct {
    const char *listen;      /* HOST:PORT. */
    const char *certificate; /* These two are paths of PEM files, or null for no TLS. */
    const char *private_key;
    double client_timeout;
    unsigned most_connections;
    bool has_rapidsnark_routes;
} ph_http_settings;

typedef struct ph_http ph_http;

/* Answers requests on the listening socket. If `token` is not null, requests must carry it. */
ph_status ph_http_start(ph_http **out, const ph_http_settings *settings, int listener,
                        const char *token, const ph_host *host, ph_jobs *jobs, ph_error *error);

/* Replies that are under way get a moment to finish. Accepts null. */
void ph_http_stop(ph_http *http);

#endif
