#include "http/client.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/json.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/signals.h"
#include "jobs/record.h"
#include "net/address.h"

#include <curl/curl.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>

enum { CONNECT_SECONDS = 10, STALL_SECONDS = 300, CANCEL_SECONDS = 5, RECEIPT_SECONDS = 30 };

typedef struct {
    const ph_client_settings *settings;
    const ph_input *input;
    CURL *curl;
    CURLU *base_url;
    struct curl_slist *headers;
    /* Once the service has replied, its address is right, so a failed connection is retried. */
    bool has_replied;
    bool is_interrupted;
    bool is_submitting;
    bool may_have_job; /* An attempt sent the whole input, and got no reply. */
    double stops_at;   /* When an interrupted submission gives up waiting for its reply. */

    /* The rest describes the latest attempt. */
    uint64_t sent;
    ph_buffer body;
    size_t body_size;
    ph_status local_status; /* Whether reading the input or storing the reply failed. */
    ph_error local_error;
    char transport_error[CURL_ERROR_SIZE];
} client;

static size_t send_input(char *out, size_t item_size, size_t count, void *user)
{
    client *c = user;
    const size_t size = ph_min(item_size * count, c->input->size - c->sent);
    c->local_status = ph_input_read(c->input, out, c->sent, size, &c->local_error);
    c->sent += size;
    return c->local_status == PH_OK ? size : CURL_READFUNC_ABORT;
}

static int rewind_input(void *user, curl_off_t offset, int origin)
{
    ((client *)user)->sent = (uint64_t)offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

static size_t store_reply(char *bytes, size_t item_size, size_t count, void *user)
{
    client *c = user;
    const size_t size = item_size * count;
    c->local_status = c->body_size + size > PH_LARGEST_JSON
                          ? ph_fail(&c->local_error, PH_BAD_INPUT, "the reply is too large")
                          : ph_buffer_reserve(&c->body, c->body_size + size + 1, &c->local_error);
    if (c->local_status != PH_OK)
        return 0;
    memcpy((char *)c->body.data + c->body_size, bytes, size);
    c->body_size += size;
    return size;
}

/* Once the whole input is sent, the service may accept the job, and only its reply has the id that
 * cancels it. So the first signal then waits for that reply. */
static int check_interruption(void *user, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                              curl_off_t sent)
{
    (void)to_get, (void)got, (void)to_send, (void)sent;
    client *c = user;
    const double now = ph_monotonic_seconds();
    if (ph_await_stop(0)) {
        const bool waits = !c->is_interrupted && c->is_submitting && c->sent == c->input->size;
        if (waits)
            ph_log("waiting for the job's id, to cancel it. A second signal stops at once.");
        c->stops_at = waits ? now + RECEIPT_SECONDS : now;
        c->is_interrupted = true;
    }
    return c->is_interrupted && now >= c->stops_at;
}

static ph_status add_header(client *c, const char *prefix, const char *value, ph_error *error)
{
    char line[2048];
    snprintf(line, sizeof line, "%s%s", prefix, value);
    struct curl_slist *longer = curl_slist_append(c->headers, line);
    if (!longer)
        return ph_fail_memory(error);
    c->headers = longer;
    return PH_OK;
}

static ph_status configure(client *c, const char *token, ph_error *error)
{
    CURL *curl = c->curl = curl_easy_init();
    if (!curl)
        return ph_fail(error, PH_NO_MEMORY, "cannot start libcurl");
    /* The key lets the service see that a retried submission is the same job. */
    char idempotency_key[PH_ID_LENGTH + 1];
    ph_new_id(idempotency_key);
    PH_TRY(add_header(c, "Idempotency-Key: ", idempotency_key, error));
    PH_TRY(add_header(c, "Content-Type: ", "application/octet-stream", error));
    if (token)
        PH_TRY(add_header(c, "Authorization: Bearer ", token, error));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, c->headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, c->transport_error);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, send_input);
    curl_easy_setopt(curl, CURLOPT_READDATA, c);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, rewind_input);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, c);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, store_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, c);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_interruption);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, c);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (c->settings->authority) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, c->settings->authority);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return PH_OK;
}

/* A URL without a scheme means HTTP. A message does not quote it, since it may hold a password. */
static ph_status parse_base_url(client *c, ph_error *error)
{
    const char *given = c->settings->url;
    char *text = NULL;
    c->base_url = curl_url();
    if (!c->base_url || asprintf(&text, "%s%s", strstr(given, "://") ? "" : "http://", given) < 0)
        return ph_fail_memory(error);
    const CURLUcode code =
        curl_url_set(c->base_url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS);
    free(text);
    char *scheme = NULL, *host = NULL;
    ph_status status = PH_OK;
    if (code != CURLUE_OK || curl_url_get(c->base_url, CURLUPART_SCHEME, &scheme, 0) != CURLUE_OK)
        status = ph_fail(error, PH_BAD_ARGUMENT, "--url takes a URL such as http://127.0.0.1:8716");
    else if (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0)
        status = ph_fail(error, PH_BAD_ARGUMENT, "--url must start with http:// or https://");
    else if (curl_url_get(c->base_url, CURLUPART_HOST, &host, 0) != CURLUE_OK)
        status = ph_fail_memory(error);
    /* A witness meant for this machine must not go to a proxy that the environment names. */
    else if (ph_names_loopback(host))
        curl_easy_setopt(c->curl, CURLOPT_PROXY, "");
    curl_free(scheme);
    curl_free(host);
    return status;
}

/* Returns the base URL's path, then `prefix`, the escaped `name` and `suffix`, or null if memory
 * runs out. The caller frees it. */
static char *join_path(const client *c, const char *prefix, const char *name, const char *suffix)
{
    char *base = NULL, *path = NULL;
    char *escaped = curl_easy_escape(c->curl, name, 0);
    if (escaped && curl_url_get(c->base_url, CURLUPART_PATH, &base, 0) == CURLUE_OK) {
        int length = (int)strlen(base);
        while (length > 0 && base[length - 1] == '/')
            length--;
        if (asprintf(&path, "%.*s%s%s%s", length, base, prefix, escaped, suffix) < 0)
            path = NULL;
    }
    curl_free(base);
    curl_free(escaped);
    return path;
}

/* Sets the URL of the next request. Consumes `path`, which is join_path's. `query` may be null. */
static ph_status set_url(client *c, char *path, const char *query, ph_error *error)
{
    CURLU *url = curl_url_dup(c->base_url);
    char *text = NULL;
    const bool is_set = url && path && curl_url_set(url, CURLUPART_PATH, path, 0) == CURLUE_OK &&
                        curl_url_set(url, CURLUPART_QUERY, query, 0) == CURLUE_OK &&
                        curl_url_get(url, CURLUPART_URL, &text, 0) == CURLUE_OK &&
                        curl_easy_setopt(c->curl, CURLOPT_URL, text) == CURLE_OK;
    curl_free(text);
    curl_url_cleanup(url);
    free(path);
    return is_set ? PH_OK : ph_fail_memory(error);
}

static bool is_transient(CURLcode code)
{
    return code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT ||
           code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
           code == CURLE_PARTIAL_FILE;
}

/* If the request should be retried, sets `retry_delay` to the seconds to wait first. */
static ph_status read_reply(client *c, json_t **document, double *retry_delay, ph_error *error)
{
    long status = 0;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(c->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(c->curl, CURLINFO_RETRY_AFTER, &retry_after);
    c->has_replied = true;
    json_t *reply = c->body_size ? json_loadb(c->body.data, c->body_size, 0, NULL) : NULL;
    if ((status == 200 || status == 202) && json_is_string(json_object_get(reply, "id"))) {
        *document = reply;
        return PH_OK;
    }
    if (status == 429 || (status >= 502 && status <= 504))
        *retry_delay = fmax(1, (double)retry_after);
    const char *message = NULL, *code = NULL;
    ph_status result = PH_BAD_INPUT;
    if (json_unpack(reply, "{ss ss}", "error", &message, "code", &code) != 0)
        ph_error_set(error, "the reply, with status %ld, is not a proving service's. Check --url.",
                     status);
    else if (status == 401)
        ph_error_set(error, "the token is missing or wrong. Give --token-file, or "
                            "set " PH_TOKEN_VARIABLE ".");
    else
        result = ph_fail(error, strcmp(code, "unsatisfied") == 0 ? PH_INVALID : PH_BAD_INPUT,
                         "the service says: %s", message);
    json_decref(reply);
    return result;
}

static ph_status send_once(client *c, json_t **document, double *retry_delay, ph_error *error)
{
    c->sent = c->body_size = 0;
    c->transport_error[0] = '\0';
    const CURLcode code = curl_easy_perform(c->curl);
    if (c->local_status != PH_OK)
        return ph_fail(error, c->local_status, "%s", c->local_error.message);
    c->may_have_job |= code != CURLE_OK && c->sent > 0 && c->sent == c->input->size;
    if (code == CURLE_OK)
        return read_reply(c, document, retry_delay, error);
    if (c->has_replied && is_transient(code))
        *retry_delay = 0.25;
    return ph_fail(error, PH_IO_ERROR, "cannot reach the service: %s",
                   c->transport_error[0] ? c->transport_error : curl_easy_strerror(code));
}

/* Retries for as long as --retry-for allows. That time starts again after a long attempt, since a
 * request that waits for a job may last for hours before it fails. Each delay gets up to 20% of
 * jitter, so that clients that were refused together do not all retry together. */
static ph_status send_with_retries(client *c, json_t **document, ph_error *error)
{
    double deadline = 0;
    for (bool is_first = true;; is_first = false) {
        double retry_delay = 0;
        const double started = ph_monotonic_seconds();
        const ph_status status = send_once(c, document, &retry_delay, error);
        const double now = ph_monotonic_seconds();
        if (is_first || now - started > 2 * CONNECT_SECONDS)
            deadline = now + c->settings->retry_for;
        if (!c->is_interrupted && (retry_delay == 0 || now + retry_delay > deadline))
            return status;
        if (is_first && !c->is_interrupted)
            ph_log("trying again, because %s", error->message);
        if (c->is_interrupted ||
            ph_await_stop(retry_delay * (1 + randombytes_uniform(200) / 1e3))) {
            c->is_interrupted = true;
            return ph_fail(error, PH_CANCELLED, "interrupted");
        }
    }
}

static void cancel(client *c, const char *id, ph_error *error)
{
    json_t *job = NULL;
    ph_error cause;
    curl_easy_setopt(c->curl, CURLOPT_HTTPGET, 1L); /* The request has no body. */
    curl_easy_setopt(c->curl, CURLOPT_CUSTOMREQUEST, "DELETE");
    curl_easy_setopt(c->curl, CURLOPT_TIMEOUT, (long)CANCEL_SECONDS);
    c->is_interrupted = false;
    if (set_url(c, join_path(c, "/v1/jobs/", id, ""), NULL, &cause) == PH_OK &&
        send_once(c, &job, &(double){0}, &cause) == PH_OK)
        ph_error_set(error, "interrupted, so the job was cancelled");
    else
        ph_error_set(error, "interrupted, and the job may go on: %s", cause.message);
    json_decref(job);
}

static ph_status submit(client *c, json_t **receipt, const char *circuit, ph_error *error)
{
    char query[64];
    snprintf(query, sizeof query, "priority=%s", c->settings->priority);
    PH_TRY(set_url(c, join_path(c, "/v1/circuits/", circuit, "/jobs"), query, error));
    curl_easy_setopt(c->curl, CURLOPT_POST, 1L);
    curl_easy_setopt(c->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)c->input->size);
    curl_easy_setopt(c->curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(c->curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    c->is_submitting = true;
    const ph_status status = send_with_retries(c, receipt, error);
    c->is_submitting = false;
    if (status == PH_CANCELLED && *receipt)
        cancel(c, json_string_value(json_object_get(*receipt, "id")), error);
    else if (status == PH_CANCELLED && c->may_have_job)
        ph_error_set(error,
                     "interrupted, and the job may go on, because the service did not reply");
    return status;
}

static ph_status wait_for_job(client *c, json_t **job, const char *id, ph_error *error)
{
    PH_TRY(set_url(c, join_path(c, "/v1/jobs/", id, ""), "wait=1", error));
    curl_easy_setopt(c->curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(c->curl, CURLOPT_LOW_SPEED_LIMIT, 0L);
    const ph_status status = send_with_retries(c, job, error);
    if (status == PH_CANCELLED)
        cancel(c, id, error);
    return status;
}

ph_status ph_client_prove(json_t **job, const ph_client_settings *settings, const char *token,
                          const char *circuit, const ph_input *input, ph_error *error)
{
    *job = NULL;
    ph_defer_stop();
    client c = {.settings = settings, .input = input};
    json_t *receipt = NULL;
    ph_status status = configure(&c, token, error);
    if (status == PH_OK)
        status = parse_base_url(&c, error);
    if (status == PH_OK)
        status = submit(&c, &receipt, circuit, error);
    if (status == PH_OK)
        status = wait_for_job(&c, job, json_string_value(json_object_get(receipt, "id")), error);
    json_decref(receipt);
    curl_easy_cleanup(c.curl);
    curl_url_cleanup(c.base_url);
    curl_slist_free_all(c.headers);
    ph_buffer_free(&c.body);
    return status;
}
