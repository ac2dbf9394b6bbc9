/* SubmitProof, AwaitProof, Prove and CancelProof. */
#include "grpc/methods.h"

#include "base/clock.h"

#include <math.h>

enum { JOB_ID = 1, TIMEOUT_MS = 2 };
enum { QUEUE_POSITION = 2 };
enum { STATUS = 2, PROOF = 3, ERROR_MESSAGE = 4 };
enum { QUEUE_WAIT_MS = 10, SRS_LOAD_MS, SYNTHESIS_MS, GPU_COMPUTE_MS, TOTAL_MS };
enum { WRAPPED_RESULT = 1, WAS_RUNNING = 1 };

typedef enum { COMPLETED = 1, FAILED, CANCELLED, TIMED_OUT } outcome;

typedef struct {
    ph_proto_name id;
    uint64_t timeout_ms;
} job_query;

static ph_status take_query_field(void *user, const ph_proto_field *field, ph_error *error)
{
    job_query *query = user;
    if (field->number == JOB_ID)
        return ph_proto_string(&query->id, field, "job_id", error);
    if (field->number == TIMEOUT_MS)
        return ph_proto_integer(&query->timeout_ms, field, "timeout_ms", error);
    return PH_OK;
}

/* A job that came over HTTP gives the same error as one that does not exist. */
static ph_status find_queried_job(ph_job_record *record, job_query *query, ph_rpc *call)
{
    *query = (job_query){0};
    PH_TRY(ph_proto_read(ph_rpc_message(call), take_query_field, query, &call->error));
    PH_TRY(ph_jobs_find(call->service->jobs, record, query->id.text, &call->error));
    if (!record->id[0] || strcmp(record->origin, PH_GRPC_ORIGIN) != 0)
        return ph_fail(&call->error, PH_NOT_FOUND,
                       "there is no such job, or its result has expired. A job_id is what "
                       "SubmitProof returned, and not the request_id.");
    return PH_OK;
}

static void put_milliseconds(ph_proto_writer *result, uint32_t number, double seconds)
{
    ph_proto_put_integer(result, number, (uint64_t)llround(fmax(0, seconds) * 1000));
}

static void put_result(ph_proto_writer *out, const ph_job_record *record,
                       const ph_open_result *result)
{
    static const outcome OUTCOMES[PH_JOB_STATE_COUNT] = {[PH_JOB_QUEUED] = TIMED_OUT,
                                                         [PH_JOB_RUNNING] = TIMED_OUT,
                                                         [PH_JOB_DONE] = COMPLETED,
                                                         [PH_JOB_FAILED] = FAILED,
                                                         [PH_JOB_CANCELLED] = CANCELLED};
    const double *times = record->times.in;
    const double until = ph_record_is_live(record) ? ph_wall_seconds() : record->ended_at;
    ph_proto_put_string(out, JOB_ID, record->id);
    ph_proto_put_integer(out, STATUS, OUTCOMES[record->state]);
    ph_proto_put_bytes(out, PROOF, result->proof, result->proof_size);
    ph_proto_put_string(out, ERROR_MESSAGE, record->failure.message);
    put_milliseconds(out, QUEUE_WAIT_MS, times[PH_QUEUED] + times[PH_FILLING]);
    put_milliseconds(out, SRS_LOAD_MS, times[PH_LOADING]);
    put_milliseconds(out, SYNTHESIS_MS, times[PH_SYNTHESIZING]);
    put_milliseconds(out, GPU_COMPUTE_MS, times[PH_PROVING]);
    put_milliseconds(out, TOTAL_MS, until - record->accepted_at);
}

/* It writes to `out` only if it succeeds. */
static ph_status await_result(ph_proto_writer *out, ph_rpc *call, const char *id, double deadline)
{
    ph_jobs *jobs = call->service->jobs;
    ph_job_wait wait = {.id = id, .wake = ph_rpc_wake, .user = call};
    PH_TRY(ph_jobs_begin_wait(jobs, &wait, &call->error));
    const ph_status slept = ph_rpc_sleep(call, deadline);
    PH_TRY(ph_jobs_end_wait(jobs, &wait, &call->error));
    PH_TRY(slept);
    ph_job_record record;
    ph_open_result result;
    PH_TRY(ph_jobs_fetch(jobs, &record, &result, id, &call->error));
    put_result(out, &record, &result);
    ph_result_close(&result);
    return PH_OK;
}

typedef struct {
    const ph_job_record *own;
    bool has_passed_own;
    bool is_queued;
    uint64_t ahead;
} queue_count;

static ph_status count_job_ahead(void *user, const ph_job_record *other, ph_error *error)
{
    (void)error;
    queue_count *count = user;
    if (strcmp(other->id, count->own->id) == 0) {
        count->has_passed_own = true;
        count->is_queued = other->state == PH_JOB_QUEUED;
    } else if (other->state == PH_JOB_QUEUED) {
        count->ahead += other->priority > count->own->priority ||
                        (other->priority == count->own->priority && !count->has_passed_own);
    }
    return PH_OK;
}

ph_status ph_grpc_submit_proof(ph_rpc *call)
{
    ph_job_record record;
    PH_TRY(ph_grpc_take_submission(&record, call, ph_rpc_message(call), true));
    queue_count count = {.own = &record};
    PH_TRY(
        ph_jobs_visit_live(call->service->jobs, SIZE_MAX, count_job_ahead, &count, &call->error));
    ph_proto_put_string(&call->reply, JOB_ID, record.id);
    ph_proto_put_integer(&call->reply, QUEUE_POSITION, count.is_queued ? count.ahead : 0);
    return PH_OK;
}

ph_status ph_grpc_await_proof(ph_rpc *call)
{
    ph_job_record record;
    job_query query;
    PH_TRY(find_queried_job(&record, &query, call));
    if (ph_record_is_live(&record) && record.scheme->deadline == PH_NO_DEADLINE)
        PH_TRY(ph_rpc_mark_slow(call));
    const double seconds = query.timeout_ms ? (double)query.timeout_ms / 1000 : INFINITY;
    return await_result(&call->reply, call, record.id, ph_monotonic_seconds() + seconds);
}

ph_status ph_grpc_prove(ph_rpc *call)
{
    ph_input_range message;
    ph_job_record record;
    ph_proto_writer result = {0};
    PH_TRY(ph_cuzk_submission_unwrap(&message, ph_rpc_message(call), &call->error));
    PH_TRY(ph_grpc_take_submission(&record, call, message, false));
    PH_TRY(await_result(&result, call, record.id, INFINITY));
    ph_proto_put_message(&call->reply, WRAPPED_RESULT, &result);
    return PH_OK;
}

ph_status ph_grpc_cancel_proof(ph_rpc *call)
{
    ph_job_record record;
    job_query query;
    PH_TRY(find_queried_job(&record, &query, call));
    PH_TRY(ph_jobs_cancel(call->service->jobs, record.id, &call->error));
    ph_proto_put_integer(&call->reply, WAS_RUNNING, record.state == PH_JOB_RUNNING);
    return PH_OK;
}
