/* What all requests share, and one request with its reply. The routes see only these types, and not
 * the HTTP library's. */
#ifndef PH_HTTP_REQUEST_H
#define PH_HTTP_REQUEST_H

#include "http/connections.h"
#include "http/http.h"
#include "http/key_stream.h"
#include "http/public_text.h"
#include "jobs/upload.h"

#include <jansson.h>
#include <pthread.h>

#define PH_JSON_TYPE "application/json"

/* What became of the latest input to rapidsnark's routes. It is a job, a refusal, or neither. */
typedef struct {
    pthread_mutex_t lock; /* It is taken before the lock of the jobs. */
    char id[PH_ID_LENGTH + 1];
    bool is_refused;
    ph_error refusal;
} ph_latest_input;

/* A reply of at most this size is part of its connection's memory. */
enum { PH_SMALL_REPLY_BYTES = 16 << 10 };

/* The replies that grow with the number of keys. They are built one at a time, and wait while
 * clients have yet to read too many others. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t released;
    size_t held_bytes;
} ph_listings;

struct ph_http {
    ph_http_settings settings;
    const ph_host *host;
    ph_jobs *jobs;
    ph_secrets *secrets;
    struct MHD_Daemon *daemon;
    ph_connections *connections;
    atomic_uint waiting; /* Requests with wait=1. */
    atomic_uint_fast64_t refusals[PH_PROBLEM_COUNT];
    ph_latest_input latest_input;
    ph_listings listings;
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
    size_t listing_bytes; /* Its part of the listings' `held_bytes`. */
    ph_open_result result;
    ph_public_text
        *inserted; /* Optional. It is sent after the first `insert_at` bytes of the body. */
    size_t insert_at;
    uint64_t inserted_size;
    ph_key_stream *key; /* Optional. It is sent in place of the body. */
    char location[64];  /* Each header is left out if it is empty. */
    char entity_tag[PH_FINGERPRINT_LENGTH + 3];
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
    bool is_rapidsnark_input; /* It is set only once the client has passed the access check. */
    ph_error error;
    ph_reply reply;
} ph_request;

enum {
    PH_NEEDS_NO_TOKEN = 1,
    PH_IS_PAGE = 2,
    PH_TAKES_WAIT = 4,
    PH_TAKES_JOB = 8,
    PH_TAKES_RAPIDSNARK_INPUT = 16,
    PH_LISTS_KEYS = 32,
    PH_TAKES_READ_TOKEN = 64,
};

typedef struct ph_route {
    const char *method;
    const char *pattern;
    unsigned flags;
    ph_problem (*answer)(ph_request *request);
} ph_route;

/* Fills the reply, and consumes the document. A null one counts as a failed allocation. */
ph_problem ph_reply_json(ph_request *request, unsigned status, json_t *document);

/* Fills the reply with a document about its `result`, which is open, and consumes the document. The
 * document has null, or for PH_AS_STRING an empty string, as the value of `member`. The result's
 * public inputs go in that place. A null document counts as a damaged result. */
ph_problem ph_reply_result(ph_request *request, json_t *document, const char *member,
                           ph_public_form form);

/* Runs the request's route, within the memory that listings share. */
ph_problem ph_reply_listing(ph_request *request);

/* Gives some bytes of a reply that has an inserted text. They must be read in order. */
ph_status ph_reply_read(ph_reply *reply, char *out, uint64_t offset, size_t size, ph_error *error);

/* Frees the reply's body and result, and keeps its headers. */
void ph_reply_clear(ph_request *request);

ph_problem ph_refuse_memory(ph_request *request);

/* Counts the problem in the metrics, and logs the request's error if it is a server error. */
void ph_count_refusal(ph_request *request, ph_problem problem);

#endif
