#include "http/routes.h"

#include "base/integer.h"
#include "base/json.h"
#include "base/names.h"
#include "base/quantity.h"
#include "http/job_json.h"
#include "http/metrics.h"
#include "http/path.h"
#include "http/rapidsnark.h"
#include "http/status_page.h"

#include <poll.h>
#include <strings.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const unsigned char OPENAPI[] = {
#include "openapi.inc"
};

static ph_problem reply_text(ph_request *request, const char *type,
                             ph_status (*print)(FILE *out, ph_http *http, ph_error *error))
{
    ph_reply *reply = &request->reply;
    FILE *out = open_memstream(&reply->body, &reply->size);
    if (!out)
        return ph_refuse_memory(request);
    const ph_status status = print(out, request->http, &request->error);
    const bool has_failed = ferror(out);
    if (fclose(out) != 0 || has_failed)
        return ph_refuse_memory(request);
    reply->status = 200;
    reply->type = type;
    return ph_problem_of(status);
}

static ph_status print_openapi(FILE *out, ph_http *http, ph_error *error)
{
    (void)http;
    return fwrite(OPENAPI, sizeof OPENAPI, 1, out) == 1 ? PH_OK : ph_fail_memory(error);
}

static ph_problem show_openapi(ph_request *request)
{
    return reply_text(request, PH_JSON_TYPE, print_openapi);
}

static ph_problem show_status(ph_request *request)
{
    return reply_text(request, "text/html; charset=utf-8", ph_print_status_page);
}

static ph_problem show_metrics(ph_request *request)
{
    return reply_text(request, "text/plain; version=0.0.4; charset=utf-8", ph_print_metrics);
}

static ph_problem reply_check(ph_request *request,
                              ph_status (*check)(ph_jobs *jobs, ph_error *error))
{
    const ph_status status = check(request->http->jobs, &request->error);
    if (status != PH_OK)
        return status == PH_STOPPING ? PH_HTTP_STOPPING : PH_HTTP_UNHEALTHY;
    return ph_reply_json(request, 200, json_pack("{ss}", "status", "ok"));
}

static ph_problem show_health(ph_request *request)
{
    return reply_check(request, ph_jobs_check_health);
}

static ph_problem show_liveness(ph_request *request)
{
    return reply_check(request, ph_jobs_check_liveness);
}

static ph_problem show_readiness(ph_request *request)
{
    return reply_check(request, ph_jobs_check_readiness);
}

static ph_problem list_circuits(ph_request *request)
{
    json_t *list = ph_keyring_list(request->http->host->keys);
    if (!list)
        return ph_refuse(&request->error, PH_HTTP_INTERNAL, "cannot read the folder of keys");
    return ph_reply_json(request, 200, json_pack("{so}", "circuits", list));
}

static ph_problem show_verification_key(ph_request *request)
{
    ph_reply *reply = &request->reply;
    ph_key *key = NULL;
    PH_PASS(ph_problem_of(
        ph_keyring_find(request->http->host->keys, &key, request->name, &request->error)));
    const ph_status status = ph_key_stream_create(&reply->key, key, &request->error);
    if (status == PH_OK) {
        const ph_key_info *info = ph_key_describe(key);
        reply->status = 200;
        reply->type = info->scheme->has_binary_proof ? "application/octet-stream" : PH_JSON_TYPE;
        snprintf(reply->entity_tag, sizeof reply->entity_tag, "\"%s\"", info->fingerprint);
    }
    ph_key_release(key);
    return ph_problem_of(status);
}

static ph_problem set_resident(ph_request *request, bool should_load)
{
    ph_key *key = NULL;
    ph_status status =
        ph_keyring_find(request->http->host->keys, &key, request->name, &request->error);
    PH_PASS(ph_problem_of(status));
    if (should_load)
        status = ph_key_preload(key, &request->error);
    else
        ph_key_evict(key);
    const bool is_resident = ph_key_is_resident(key);
    ph_key_release(key);
    if (status != PH_OK)
        return status == PH_NO_SPACE || status == PH_NO_MEMORY ? PH_HTTP_NO_ROOM : PH_HTTP_INTERNAL;
    return ph_reply_json(
        request, 200,
        json_pack("{so sb}", "name", ph_json_text(request->name), "resident", is_resident));
}

static ph_problem preload_circuit(ph_request *request)
{
    return set_resident(request, true);
}

static ph_problem evict_circuit(ph_request *request)
{
    return set_resident(request, false);
}

static void signal_event(void *descriptor)
{
    eventfd_write(*(const int *)descriptor, 1);
}

/* Waits until the job has ended or the client has hung up. */
static ph_status wait_for_job(ph_request *request, const char *id, bool *has_hung_up)
{
    ph_jobs *jobs = request->http->jobs;
    int event = eventfd(0, EFD_CLOEXEC);
    if (event < 0)
        return ph_fail_system(&request->error, errno, "wait for", "the job");
    ph_job_wait wait = {.id = id, .wake = signal_event, .user = &event};
    ph_status status = ph_jobs_begin_wait(jobs, &wait, &request->error);
    if (status == PH_OK) {
        struct pollfd watched[] = {{.fd = event, .events = POLLIN},
                                   {.fd = request->socket, .events = POLLRDHUP}};
        while (poll(watched, PH_LENGTH(watched), -1) < 0)
            continue;
        *has_hung_up = !watched[0].revents;
        status = ph_jobs_end_wait(jobs, &wait, &request->error);
    }
    close(event);
    return status;
}

static ph_problem reply_job(ph_request *request, const char *id, bool *has_hung_up)
{
    if (request->waits)
        PH_PASS(ph_problem_of(wait_for_job(request, id, has_hung_up)));
    if (*has_hung_up)
        return ph_refuse(&request->error, PH_HTTP_BAD_REQUEST,
                         "the client closed its side of the connection, which ends a wait");
    ph_job_record record;
    ph_open_result *result = &request->reply.result;
    const ph_status status =
        ph_jobs_fetch(request->http->jobs, &record, result, id, &request->error);
    if (status != PH_OK)
        return status == PH_NOT_FOUND ? PH_HTTP_NO_SUCH_JOB : ph_problem_of(status);
    json_t *document = ph_job_json(&record, result);
    return record.state == PH_JOB_DONE ? ph_reply_result(request, document, "public", PH_AS_VALUE)
                                       : ph_reply_json(request, 200, document);
}

static ph_problem show_job(ph_request *request)
{
    return reply_job(request, request->name, &(bool){false});
}

static ph_problem cancel_job(ph_request *request)
{
    PH_PASS(ph_problem_of(ph_jobs_cancel(request->http->jobs, request->name, &request->error)));
    return show_job(request);
}

static ph_problem submit_job(ph_request *request)
{
    const ph_status status = ph_upload_finish(&request->upload, &request->error);
    if (status == PH_BAD_INPUT && request->upload.size == 0)
        return ph_refuse(&request->error, PH_HTTP_BAD_INPUT,
                         "the body is empty. Send the input as the body, as "
                         "`curl --data-binary @FILE` does.");
    PH_PASS(ph_problem_of(status));
    const char *id = request->upload.record.id;
    snprintf(request->reply.location, sizeof request->reply.location, "/v1/jobs/%s", id);
    if (!request->waits)
        return ph_reply_json(request, 202, json_pack("{ss}", "id", id));
    bool has_hung_up = false;
    const ph_problem problem = reply_job(request, id, &has_hung_up);
    /* The client never got the id. Without an Idempotency-Key it cannot find the job again. */
    if (has_hung_up && !request->headers.idempotency_key)
        PH_PASS(ph_problem_of(ph_jobs_cancel(request->http->jobs, id, &request->error)));
    return problem;
}

static const ph_route ROUTES[] = {
    {"GET", "/", PH_TAKES_READ_TOKEN | PH_IS_PAGE | PH_LISTS_KEYS, show_status},
    {"GET", "/healthz", PH_NEEDS_NO_TOKEN, show_health},
    {"GET", "/livez", PH_NEEDS_NO_TOKEN, show_liveness},
    {"GET", "/readyz", PH_NEEDS_NO_TOKEN, show_readiness},
    {"GET", "/metrics", PH_TAKES_READ_TOKEN | PH_LISTS_KEYS, show_metrics},
    {"GET", "/openapi.json", PH_TAKES_READ_TOKEN, show_openapi},
    {"GET", "/v1/circuits", PH_TAKES_READ_TOKEN | PH_LISTS_KEYS, list_circuits},
    {"GET", "/v1/circuits/{name}/verification-key", PH_TAKES_READ_TOKEN, show_verification_key},
    {"POST", "/v1/circuits/{name}/preload", 0, preload_circuit},
    {"POST", "/v1/circuits/{name}/evict", 0, evict_circuit},
    {"POST", "/v1/circuits/{name}/jobs", PH_TAKES_WAIT | PH_TAKES_JOB, submit_job},
    {"GET", "/v1/jobs/{id}", PH_TAKES_WAIT, show_job},
    {"DELETE", "/v1/jobs/{id}", 0, cancel_job},
    {0},
};

static bool has_flag(const ph_request *request, unsigned flag)
{
    return request->route && (request->route->flags & flag);
}

enum { ALLOW_BYTES = sizeof((ph_reply){0}.allow) };

/* Sets the request's route if the table has one for the method and the path. Returns whether it has
 * the path at all, and adds that path's methods to `allow`. */
static bool find_route(ph_request *request, char allow[ALLOW_BYTES], const ph_route *table,
                       const char *method, const char *path)
{
    for (const ph_route *route = table; route->method; route++) {
        if (!ph_match_path(request->name, route->pattern, path))
            continue;
        const bool is_get = strcmp(route->method, "GET") == 0;
        if (strcmp(method, route->method) == 0 || (is_get && strcmp(method, "HEAD") == 0))
            request->route = route;
        const size_t used = strlen(allow);
        snprintf(allow + used, ALLOW_BYTES - used, "%s%s", used ? ", " : "",
                 is_get ? "GET, HEAD" : route->method);
    }
    return allow[0] != '\0';
}

/* Either token is enough to be told that there is no such route. */
static ph_problem check_access(ph_request *request)
{
    const ph_access access = ph_secrets_access(request->http->secrets);
    const ph_access_rule rule = {.takes_read_token =
                                     !request->route || has_flag(request, PH_TAKES_READ_TOKEN),
                                 .takes_password = has_flag(request, PH_IS_PAGE)};
    return ph_access_check(&access, &request->headers.credentials, rule, &request->error);
}

ph_problem ph_request_route(ph_request *request, const char *method, const char *path)
{
    char allow[ALLOW_BYTES] = "";
    const bool is_rapidsnark = !find_route(request, allow, ROUTES, method, path) &&
                               find_route(request, allow, PH_RAPIDSNARK_ROUTES, method, path);
    if (!has_flag(request, PH_NEEDS_NO_TOKEN))
        PH_PASS(check_access(request));
    if (is_rapidsnark && !request->http->settings.has_rapidsnark_routes)
        return ph_refuse(&request->error, PH_HTTP_NO_SUCH_ROUTE,
                         "this is a route of rapidsnark's proverServer. To serve it, start the "
                         "service with --rapidsnark-routes.");
    if (request->route)
        return PH_NO_PROBLEM;
    if (!allow[0])
        return ph_refuse(&request->error, PH_HTTP_NO_SUCH_ROUTE,
                         "there is no such route. /openapi.json lists them.");
    memcpy(request->reply.allow, allow, sizeof allow);
    return ph_refuse(&request->error, PH_HTTP_WRONG_METHOD, "this route takes %s", allow);
}

/* A mistyped parameter would silently change what a job does, so the routes that take any refuse
 * those that they do not know. */
ph_problem ph_request_take_parameter(ph_request *request, const char *name, const char *value)
{
    if (!has_flag(request, PH_TAKES_WAIT) || !*name)
        return PH_NO_PROBLEM;
    const char *text = value ? value : "";
    const bool is_job = has_flag(request, PH_TAKES_JOB);
    if (is_job && strcmp(name, "priority") == 0) {
        request->priority = text;
        return PH_NO_PROBLEM;
    }
    if (strcmp(name, "wait") != 0)
        return ph_refuse(&request->error, PH_HTTP_BAD_REQUEST, "this route takes only %s",
                         is_job ? "the parameters wait and priority" : "the parameter wait");
    request->waits = strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
    if (!request->waits && strcmp(text, "0") != 0 && strcasecmp(text, "false") != 0)
        return ph_refuse(&request->error, PH_HTTP_BAD_REQUEST, "wait must be 1 or 0");
    return PH_NO_PROBLEM;
}

/* Clients that wait may not take the last connections, which health checks and refusals need. */
static ph_problem count_waiting(ph_request *request)
{
    enum { SPARE_CONNECTIONS = 16 };
    ph_http *http = request->http;
    request->is_counted_waiting = true;
    const unsigned most = http->settings.most_connections;
    if (++http->waiting > most - ph_min(SPARE_CONNECTIONS, most / 4))
        return ph_refuse(&request->error, PH_HTTP_QUEUE_FULL,
                         "too many clients are waiting. Try again later, or without wait=1.");
    return PH_NO_PROBLEM;
}

/* HTTP has a Priority header of its own, such as "u=1, i", which browsers and proxies add. */
static ph_problem read_priority(ph_priority *priority, ph_request *request)
{
    const char *name = request->priority;
    const char *header = request->headers.priority;
    if (!name && header && !strchr(header, '=') && strcmp(header, "i") != 0)
        name = header;
    *priority = name ? ph_find_name(PH_PRIORITY_NAMES, PH_PRIORITY_COUNT, name) : PH_NORMAL;
    if (*priority == PH_PRIORITY_COUNT)
        return ph_refuse(&request->error, PH_HTTP_BAD_REQUEST,
                         "priority must be low, normal, high or urgent");
    return PH_NO_PROBLEM;
}

static ph_problem begin_job(ph_request *request)
{
    static const char FORM_TYPE[] = "multipart/";
    const ph_headers *headers = &request->headers;
    ph_job_request job = {.circuit = request->name, .idempotency_key = headers->idempotency_key};
    PH_PASS(read_priority(&job.priority, request));
    if (headers->content_type &&
        strncasecmp(headers->content_type, FORM_TYPE, sizeof FORM_TYPE - 1) == 0)
        return ph_refuse(&request->error, PH_HTTP_BAD_INPUT,
                         "the body is a form. Send the input itself, as `curl --data-binary @FILE` "
                         "does.");
    if (headers->content_length && !ph_parse_count(&job.announced_size, headers->content_length))
        job.announced_size = 0;
    return ph_problem_of(
        ph_upload_begin(&request->upload, request->http->jobs, &job, &request->error));
}

ph_problem ph_request_begin(ph_request *request)
{
    if (has_flag(request, PH_TAKES_RAPIDSNARK_INPUT))
        return ph_rapidsnark_begin_input(request);
    if (has_flag(request, PH_TAKES_JOB))
        PH_PASS(begin_job(request));
    return request->waits ? count_waiting(request) : PH_NO_PROBLEM;
}

ph_problem ph_request_take_body(ph_request *request, const void *bytes, size_t size)
{
    if (!has_flag(request, PH_TAKES_JOB | PH_TAKES_RAPIDSNARK_INPUT))
        return PH_NO_PROBLEM;
    return ph_problem_of(ph_upload_append(&request->upload, bytes, size, &request->error));
}

static void reply_problem(ph_request *request, ph_problem problem)
{
    const ph_problem_kind *kind = &PH_PROBLEMS[problem];
    ph_reply *reply = &request->reply;
    ph_count_refusal(request, problem);
    if (kind->status == 429 || kind->status == 503) {
        const ph_tally tally = ph_jobs_tally(request->http->jobs);
        snprintf(reply->retry_after, sizeof reply->retry_after, "%u", ph_tally_retry_after(&tally));
    }
    if (problem == PH_HTTP_UNAUTHORIZED)
        reply->challenge = has_flag(request, PH_IS_PAGE) ? "Basic realm=\"proofhouse\"" : "Bearer";
    ph_reply_clear(request);
    ph_reply_json(request, kind->status,
                  json_pack("{so ss ss}", "error", ph_json_text(request->error.message), "code",
                            kind->code, "fault", PH_FAULT_NAMES[kind->fault]));
}

/* Closes the upload and gives up the place among waiting requests. This comes before the reply is
 * sent, so that neither counts against the client's next request. */
static void release_resources(ph_request *request)
{
    ph_upload_close(&request->upload);
    if (request->is_counted_waiting)
        request->http->waiting--;
    request->is_counted_waiting = false;
}

void ph_request_answer(ph_request *request, ph_problem problem)
{
    if (!problem)
        problem = has_flag(request, PH_LISTS_KEYS) ? ph_reply_listing(request)
                                                   : request->route->answer(request);
    else if (request->is_rapidsnark_input)
        problem = ph_rapidsnark_end_input(request, problem);
    if (problem)
        reply_problem(request, problem);
    release_resources(request);
}

void ph_request_close(ph_request *request)
{
    release_resources(request);
    ph_reply_clear(request);
}
