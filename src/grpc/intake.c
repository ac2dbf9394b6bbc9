/* Turns a submission into a job, whose input is a request file. */
#include "grpc/methods.h"

#include "base/clock.h"
#include "base/log.h"
#include "filecoin/scheme.h"
#include "jobs/upload.h"

#include <math.h>

/* A client may write the fields in any order, so the kind may be yet to come. */
static ph_disk_margin peek_margin(const ph_input *message, bool is_wrapped)
{
    ph_input_range range = {message, 0, message->size};
    ph_cuzk_submission submission = {0};
    ph_error ignored; /* The message is incomplete, so reading it is expected to fail. */
    if ((!is_wrapped || ph_cuzk_submission_unwrap(&range, range, &ignored) == PH_OK) &&
        ph_cuzk_submission_read(&submission, range, &ignored) == PH_OK)
        ph_cuzk_submission_free(&submission);
    if (!submission.kind)
        return PH_LEAVE_HALF_FOR_DEADLINES;
    if (submission.kind == &ph_cuzk_kinds[PH_CUZK_WINNING])
        return PH_LEAVE_NOTHING;
    return ph_cuzk_is_post(submission.kind) ? PH_LEAVE_FOR_SECONDS : PH_LEAVE_FOR_DEADLINES;
}

ph_status ph_grpc_take_disk_space(ph_rpc *call, bool is_wrapped)
{
    const ph_spool *spool = &call->spool;
    if (!spool->has_file || call->has_disk_space || spool->received < PH_SMALL_MESSAGE_BYTES)
        return PH_OK;
    ph_input message;
    PH_TRY(ph_spool_peek(&message, spool, &call->error));
    const ph_disk_margin margin = peek_margin(&message, is_wrapped);
    ph_input_close(&message);
    PH_TRY(
        ph_jobs_begin_spool(call->service->jobs, spool->file, spool->size, margin, &call->error));
    call->has_disk_space = true;
    return PH_OK;
}

/* Only a PoRep calls this, so the intake lock is held. */
static bool await_memory(void *user)
{
    const double pause_seconds = 0.1;
    ph_rpc *call = user;
    ph_error ignored;
    pthread_mutex_unlock(&call->service->intake);
    const ph_status slept = ph_rpc_sleep(call, ph_monotonic_seconds() + pause_seconds);
    pthread_mutex_lock(&call->service->intake);
    return slept == PH_OK && ph_jobs_check_health(call->service->jobs, &ignored) != PH_STOPPING;
}

/* Stops early if the client has gone. */
static ph_status write_to_upload(void *user, const void *bytes, size_t size, ph_error *error)
{
    ph_upload *upload = user;
    PH_TRY(ph_rpc_sleep(upload->user, 0));
    return ph_upload_append(upload, bytes, size, error);
}

static ph_status fill_upload(ph_upload *upload, ph_rpc *call, const ph_cuzk_submission *submission,
                             const ph_job_request *request)
{
    ph_error *error = &call->error;
    PH_TRY(ph_upload_begin(upload, call->service->jobs, request, error));
    upload->await_memory = await_memory;
    upload->user = call;
    PH_TRY(ph_request_write((ph_byte_sink){write_to_upload, upload}, &submission->request,
                            submission->proofs, submission->proof_count, false, error));
    return ph_upload_finish(upload, error);
}

/* Only PoRep's key is chosen by reading the input, which may have to wait for memory. */
static ph_status make_job(ph_job_record *record, ph_rpc *call, const ph_cuzk_submission *submission,
                          ph_job_request request)
{
    ph_cuzk_circuit circuit = {.key_name = PH_FILECOIN_FAMILY};
    if (submission->sector)
        PH_TRY(ph_cuzk_circuit_of(&circuit, submission->kind, submission->sector, &call->error));
    request.circuit = circuit.key_name;
    ph_upload upload = {0};
    const ph_status status = fill_upload(&upload, call, submission, &request);
    ph_upload_close(&upload);
    if (status == PH_NOT_FOUND)
        return ph_grpc_refuse_missing_key(upload.record.circuit, &call->error);
    *record = upload.record;
    if (upload.is_accepted)
        ph_log("job %.*s is %s \"%s\"", PH_SHOWN_ID_LENGTH, record->id,
               submission->kind->status_name, submission->request_id.text);
    return status;
}

static ph_status find_or_make_job(ph_job_record *record, ph_rpc *call,
                                  const ph_cuzk_submission *submission, bool is_detached)
{
    const ph_cuzk_kind *kind = submission->kind;
    ph_cuzk_digest digest;
    PH_TRY(ph_cuzk_submission_digest(&digest, submission, &call->error));
    const ph_job_request request = {
        .priority = submission->priority,
        .idempotency_key = digest.text,
        .has_no_deadline = !ph_cuzk_is_post(kind),
        .origin = PH_GRPC_ORIGIN,
        .linger = is_detached ? 0 : fmin(call->service->settings.linger, kind->longest_linger)};
    PH_TRY(ph_find_repeated_job(record, call->service->jobs, &request, &call->error));
    if (!record->id[0])
        return make_job(record, call, submission, request);
    ph_log("a repeat of %s \"%s\" joins job %.*s", kind->status_name, submission->request_id.text,
           PH_SHOWN_ID_LENGTH, record->id);
    return PH_OK;
}

static ph_status take_in_turn(ph_job_record *record, ph_rpc *call,
                              const ph_cuzk_submission *submission, bool is_detached)
{
    if (ph_cuzk_is_post(submission->kind))
        return find_or_make_job(record, call, submission, is_detached);
    PH_TRY(ph_rpc_mark_slow(call));
    pthread_mutex_lock(&call->service->intake);
    ph_status status = ph_rpc_sleep(call, 0);
    if (status == PH_OK)
        status = find_or_make_job(record, call, submission, is_detached);
    pthread_mutex_unlock(&call->service->intake);
    return status;
}

ph_status ph_grpc_take_submission(ph_job_record *record, ph_rpc *call, ph_input_range message,
                                  bool is_detached)
{
    ph_cuzk_submission submission;
    ph_status status = ph_cuzk_submission_read(&submission, message, &call->error);
    if (status == PH_OK) {
        status = take_in_turn(record, call, &submission, is_detached);
        ph_cuzk_submission_free(&submission);
    }
    ph_rpc_drop_message(call);
    if (status != PH_OK && submission.kind && ph_rpc_sleep(call, 0) == PH_OK) {
        call->service->refusals[submission.kind - ph_cuzk_kinds]++;
        ph_log_at(PH_LOG_WARNING, "refused %s \"%s\": %s", submission.kind->status_name,
                  submission.request_id.text, call->error.message);
    }
    return status;
}
