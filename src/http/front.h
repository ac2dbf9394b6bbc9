/* What every request shares, and one request with its reply. They know no HTTP library. */
#ifndef PH_HTTP_FRONT_H
#define PH_HTTP_FRONT_H

#include "http/access.h"
#include "http/gate.h"
#include "jobs/upload.h"

typedef struct {
    const ph_host *host;
    const ph_state *state;
    ph_jobs *jobs;
    ph_gate *gate;
    ph_access access;
    unsigned most_connections;
    atomic_uint waiting; /* Requests with wait=1. */
    atomic_uint_fast64_t refusals[PH_PROBLEM_COUNT];
} ph_front;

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
    ph_front *front;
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
