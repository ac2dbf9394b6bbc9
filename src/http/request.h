/* What all requests share, and one request with its reply. The routes see only these types, and not
 * the HTTP library's. */
#ifndef PH_HTTP_REQUEST_H
#define PH_HTTP_REQUEST_H

#include "http/access.h"
#include "http/connections.h"
#include "http/http.h"
#include "jobs/upload.h"

struct ph_http {
    ph_http_settings settings;
    const ph_host *host;
    ph_jobs *jobs;
    ph_access access;
    ph_buffer certificate;
    ph_buffer private_key;
    struct MHD_Daemon *daemon;
    ph_connections *connections;
    atomic_uint waiting; /* Requests with wait=1. */
    atomic_uint_fast64_t refusals[PH_PROBLEM_COUNT];
};

/* Each is null if the request lacks it. */
typedef struct {
    ph_credentials credentials;
    const char *content_length;
    const char *content_type;
    const char *idempotency_key;
    const char *priority;
} ph_headers;

typedef struct {
    unsigned status;
    const char *type;
    char *body; /* To free(). */
    size_t size;
    char location[64]; /* Each header is left out if it is empty. */
    char allow[64];
    char retry_after[16];
    const char *challenge;
} ph_reply;

typedef struct {
    ph_upload upload;
    ph_http *http;
    int socket;
    ph_headers headers;
    const struct ph_route *route;
    char name[NAME_MAX + 1]; /* The circuit or the job in the path. */
    const char *priority;    /* From the query, like the next. */
    bool waits;
    bool is_counted_waiting;
    ph_error error;
    ph_reply reply;
} ph_request;

#endif
