#include "http/rapidsnark.h"

#include "base/integer.h"
#include "base/json.h"
#include "base/quantity.h"
#include "http/job_json.h"

#include <stdlib.h>
#include <string.h>

static ph_problem reply_empty(ph_request *request)
{
    request->reply.status = 200;
    request->reply.body = strdup("");
    return request->reply.body ? PH_NO_PROBLEM : ph_refuse_memory(request);
}

/* The caller holds the latest input's lock. */
static ph_problem cancel_locked(ph_http *http, ph_error *error)
{
    const char *id = http->latest_input.id;
    return id[0] ? ph_problem_of(ph_jobs_cancel(http->jobs, id, error)) : PH_NO_PROBLEM;
}

static ph_problem cancel_latest(ph_http *http, ph_error *error)
{
    pthread_mutex_lock(&http->latest_input.lock);
    const ph_problem problem = cancel_locked(http, error);
    pthread_mutex_unlock(&http->latest_input.lock);
    return problem;
}

static ph_problem cancel(ph_request *request)
{
    PH_PASS(cancel_latest(request->http, &request->error));
    return reply_empty(request);
}

/* An Idempotency-Key is not passed on, because it could find a job that came through /v1. */
ph_problem ph_rapidsnark_begin_input(ph_request *request)
{
    ph_http *http = request->http;
    const char *length = request->headers.content_length;
    ph_job_request job = {.circuit = request->name, .priority = PH_NORMAL};
    if (length && !ph_parse_count(&job.announced_size, length))
        job.announced_size = 0;
    request->is_rapidsnark_input = true;
    const ph_status status = ph_upload_begin(&request->upload, http->jobs, &job, &request->error);
    if (status != PH_NO_SPACE)
        return ph_problem_of(status);
    /* The job that this input replaces normally runs until the body has arrived. But the queue or
     * the disk is full, and that job may hold the place that this one needs. */
    PH_PASS(cancel_latest(http, &request->error));
    return ph_problem_of(ph_upload_begin(&request->upload, http->jobs, &job, &request->error));
}

/* The lock is held throughout, so that concurrent inputs leave only one live job, and so that a
 * client that polls does not see "aborted" between the old job and the new one. */
ph_problem ph_rapidsnark_end_input(ph_request *request, ph_problem problem)
{
    ph_latest_input *latest = &request->http->latest_input;
    pthread_mutex_lock(&latest->lock);
    const ph_problem cancelling = cancel_locked(request->http, &request->error);
    if (cancelling)
        problem = cancelling;
    if (!problem)
        problem = ph_problem_of(ph_upload_finish(&request->upload, &request->error));
    latest->is_refused = problem != PH_NO_PROBLEM;
    if (problem) {
        latest->id[0] = '\0';
        latest->refusal = request->error;
        ph_count_refusal(request, problem);
    } else {
        memcpy(latest->id, request->upload.record.id, sizeof latest->id);
    }
    pthread_mutex_unlock(&latest->lock);
    return reply_empty(request);
}

static ph_problem take_input(ph_request *request)
{
    return ph_rapidsnark_end_input(request, PH_NO_PROBLEM);
}

/* Returns a JSON string that holds the document's text, or null if the document is null. */
static json_t *as_string(const json_t *document)
{
    char *text = document ? json_dumps(document, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    json_t *string = json_string(text);
    free(text);
    return string;
}

static ph_problem reply_success(ph_request *request, const ph_job_record *record)
{
    json_t *proof = ph_proof_json(record->scheme, &request->reply.result);
    json_object_del(proof, "curve"); /* rapidsnark writes none. */
    json_t *document =
        json_pack("{ss so ss}", "status", "success", "proof", as_string(proof), "pubData", "");
    json_decref(proof);
    return ph_reply_result(request, document, "pubData", PH_AS_STRING);
}

static json_t *failure_json(const ph_error *cause)
{
    return json_pack("{ss so}", "status", "failed", "error", ph_json_text(cause->message));
}

static json_t *status_json(const ph_job_record *record)
{
    if (record->state == PH_JOB_FAILED)
        return failure_json(&record->failure);
    return json_pack("{ss}", "status", record->state == PH_JOB_CANCELLED ? "aborted" : "busy");
}

/* The caller holds the latest input's lock. */
static ph_problem show_status_locked(ph_request *request)
{
    const ph_latest_input *latest = &request->http->latest_input;
    if (latest->is_refused)
        return ph_reply_json(request, 200, failure_json(&latest->refusal));
    ph_job_record record;
    const ph_status status = ph_jobs_fetch(request->http->jobs, &record, &request->reply.result,
                                           latest->id, &request->error);
    if (status == PH_NOT_FOUND) /* There has been no input, or its job has expired. */
        return ph_reply_json(request, 200, json_pack("{ss}", "status", "ready"));
    PH_PASS(ph_problem_of(status));
    return record.state == PH_JOB_DONE ? reply_success(request, &record)
                                       : ph_reply_json(request, 200, status_json(&record));
}

static ph_problem show_status(ph_request *request)
{
    pthread_mutex_lock(&request->http->latest_input.lock);
    const ph_problem problem = show_status_locked(request);
    pthread_mutex_unlock(&request->http->latest_input.lock);
    return problem;
}

const ph_route PH_RAPIDSNARK_ROUTES[] = {
    {"POST", "/input/{name}", PH_TAKES_RAPIDSNARK_INPUT, take_input},
    {"GET", "/status", 0, show_status},
    {"POST", "/cancel", 0, cancel},
    {"POST", "/start", 0, reply_empty},
    {"POST", "/stop", 0, reply_empty},
    {0},
};
