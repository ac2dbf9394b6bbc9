/* Publishing a job adds whatever part of it NATS lacks, so it is safe to repeat. The same step
 * serves a new job, a retry, a job recovered from the store, and a broker that has lost its disk.
 */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "jobs/record.h"

#include <stdlib.h>

static const double RETRY_WAIT = 0.25; /* Seconds. */
static const double ACK_WAITS_BETWEEN_CHECKS = 4;

/* The engine keeps a key's digest, so only the key's first job waits for it. If the key cannot be
 * read, the job goes without one. */
static ph_status complete_item(ph_front_job *job, ph_error *error)
{
    if (ph_key_describe(job->key)->scheme->needs_key_digest &&
        ph_fault_of(ph_key_find_digest(&job->item.key_digest, job->key, &job->has_ended, error)))
        ph_log_at(PH_LOG_WARNING, "%s", error->message);
    return ph_payload_describe(&job->item.input, PH_INPUT_PAYLOAD, &job->statement->input, error);
}

/* Sends the input before the first item that NATS lacks. */
static ph_status publish_task(const ph_broker *broker, ph_front_job *job, ph_partition_range task,
                              bool *has_input, ph_error *error)
{
    ph_address address = job->address;
    address.partition = task.first;
    const ph_subject subject = ph_work_subject(broker->farm, job->queue, &address);
    bool is_queued = false;
    if (!*has_input && job->was_published)
        PH_TRY(ph_stream_has(&is_queued, broker, PH_WORK_STREAM, subject.text, error));
    if (is_queued)
        return PH_OK;
    if (!*has_input)
        PH_TRY(ph_payload_send((ph_payload_transfer){broker, &job->address, &job->has_ended},
                               &job->item.input, &job->statement->input, error));
    *has_input = true;
    ph_work_item item = job->item;
    item.partitions = task.count;
    char *text = ph_encode_work_item(&item);
    if (!text)
        return ph_fail(error, PH_BAD_INPUT, "cannot queue the job: is its circuit's name UTF-8?");
    const ph_status status = ph_stream_add(broker, subject.text, ph_string_text(text), true, error);
    free(text);
    return status;
}

static ph_status publish(ph_farm_front *front, ph_front_job *job, ph_error *error)
{
    bool has_input = false;
    if (!*job->item.input.digest)
        PH_TRY(complete_item(job, error));
    if (!json_object_get(front->declared, job->queue))
        PH_TRY(ph_declare_consumer(&front->broker, PH_WORK_STREAM, job->queue, error));
    json_object_set_new(front->declared, job->queue, json_true());
    for (ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++) {
        ph_threads_lock(&front->threads);
        const bool is_wanted = !job->has_ended && task->missing > 0;
        const ph_partition_range partitions = task->partitions;
        ph_threads_unlock(&front->threads);
        if (is_wanted)
            PH_TRY(publish_task(&front->broker, job, partitions, &has_input, error));
    }
    if (has_input)
        ph_announce(front, job, false);
    return PH_OK;
}

/* Whether NATS has no other work, whose end could free some room, and yet takes a small message. */
static bool is_too_large(const ph_broker *broker, const ph_front_job *job)
{
    const ph_subject probe =
        ph_name("%s.payload.%s.%s.probe.0", broker->farm, job->address.front, job->address.job);
    const ph_subject work = ph_name("%s.work.>", broker->farm);
    bool has_work;
    ph_error ignored;
    return ph_stream_has(&has_work, broker, PH_WORK_STREAM, work.text, &ignored) == PH_OK &&
           !has_work &&
           ph_stream_add(broker, probe.text, ph_string_text("?"), true, &ignored) == PH_OK &&
           ph_stream_delete(broker, PH_PAYLOAD_STREAM, probe.text, &ignored) == PH_OK;
}

/* The next four are called with the lock held, and release it while they talk to NATS. */

/* If this fails, a later sweep removes what is left. The input is closed even then, so that the
 * witness leaves this machine's disk. */
static ph_status remove_ended(ph_farm_front *front, ph_front_job **place, ph_error *error)
{
    ph_front_job *job = *place;
    *place = job->next;
    ph_grow_room(front, job);
    ph_threads_unlock(&front->threads);
    /* The item of a task that has its results is removed by its worker's acknowledgement. */
    const ph_status status =
        ph_remove_from_nats(&front->broker, job, ph_has_open_tasks(job), "*", error);
    ph_front_job_free(job);
    ph_threads_lock(&front->threads);
    return status;
}

static ph_status take_back(ph_farm_front *front, ph_front_job *job, ph_error *error)
{
    job->is_in_nats = false;
    ph_threads_unlock(&front->threads);
    const ph_status status =
        ph_remove_from_nats(&front->broker, job, true, PH_INPUT_PAYLOAD, error);
    ph_threads_lock(&front->threads);
    job->is_input_lost = status != PH_OK;
    job->due_at = 0;
    return status;
}

static ph_status handle_refusal(ph_farm_front *front, ph_front_job *job, ph_error *error)
{
    ph_error cause = *error;
    const double now = ph_monotonic_seconds();
    if (job->asked_for_room_at == 0 || now - job->asked_for_room_at > front->settings->ack_wait) {
        job->asked_for_room_at = now;
        ph_log_at(PH_LOG_WARNING, "job %.*s waits for room in NATS", PH_SHOWN_ID_LENGTH,
                  job->address.job);
        ph_ask_for_room(&front->broker);
    }
    PH_TRY(take_back(front, job, error));
    ph_threads_unlock(&front->threads);
    const bool is_own_size = is_too_large(&front->broker, job);
    ph_threads_lock(&front->threads);
    front->is_nats_full |= !is_own_size;
    job->due_at = now + RETRY_WAIT;
    if (is_own_size && job->refused_since == 0)
        job->refused_since = now;
    ph_error_prefix(&cause, "NATS has no room for an input of %s: ",
                    ph_format_bytes(job->statement->input.size).text);
    if (is_own_size &&
        now - job->refused_since >= front->settings->tries * front->settings->ack_wait)
        ph_schedule_failure(job, PH_NO_SPACE, &cause);
    return PH_OK;
}

static ph_status put_in(ph_farm_front *front, ph_front_job *job, ph_error *error)
{
    const bool is_recovered = job->is_in_nats && !job->was_published;
    job->is_in_nats = true;
    job->due_at = INFINITY;
    ph_threads_unlock(&front->threads);
    ph_status status = is_recovered ? ph_sweep(front, job->address.job, error) : PH_OK;
    if (status == PH_OK)
        status = publish(front, job, error);
    ph_threads_lock(&front->threads);
    if (status == PH_NO_SPACE)
        return handle_refusal(front, job, error);
    if (status == PH_OK) {
        job->was_published = true;
        job->refused_since = 0;
    } else if (status != PH_UNREACHABLE && status != PH_CANCELLED) {
        ph_schedule_failure(job, status, error);
    }
    return status;
}

static ph_status take_step(ph_farm_front *front, ph_error *error)
{
    ph_status status = PH_OK;
    bool takes_back = false;
    ph_threads_lock(&front->threads);
    ph_front_job **ended = &front->jobs;
    while (*ended && !(*ended)->has_ended)
        ended = &(*ended)->next;
    ph_front_job *job = *ended ? NULL : ph_choose_job(front, &takes_back);
    if (*ended)
        status = remove_ended(front, ended, error);
    else if (job)
        status = takes_back ? take_back(front, job, error) : put_in(front, job, error);
    else if (!front->threads.is_stopping)
        ph_threads_wait(&front->threads, RETRY_WAIT);
    ph_threads_unlock(&front->threads);
    return status;
}

/* Declares the streams, sweeps them, and makes every job due to be published again. */
static ph_status check_streams(ph_farm_front *front, ph_error *error)
{
    PH_TRY(ph_broker_keep_open(&front->broker, error));
    json_object_clear(front->declared);
    ph_status status = ph_declare_streams(&front->broker, front->name, error);
    if (status != PH_UNREACHABLE && ph_sweep(front, "*", error) != PH_OK)
        status = PH_UNREACHABLE;
    ph_threads_lock(&front->threads);
    front->is_nats_full |= status == PH_NO_SPACE;
    for (ph_front_job *job = front->jobs; job; job = job->next)
        job->due_at = 0;
    ph_threads_unlock(&front->threads);
    return status;
}

void *ph_run_publisher(void *context)
{
    ph_farm_front *front = context;
    ph_error error, logged = {0};
    unsigned connections = 0;
    double check_at = 0;
    front->declared = json_object();
    while (!front->threads.is_stopping) {
        const double now = ph_monotonic_seconds();
        ph_status status = PH_OK;
        if (now >= check_at || front->broker.connections != connections ||
            (front->has_streams && !ph_broker_is_up(&front->broker))) {
            connections = front->broker.connections;
            status = check_streams(front, &error);
            front->has_streams = status == PH_OK;
            check_at = now + ACK_WAITS_BETWEEN_CHECKS * front->settings->ack_wait;
        } else {
            status = take_step(front, &error);
        }
        if (status != PH_UNREACHABLE && status != PH_NO_SPACE)
            continue;
        front->has_streams = false;
        check_at = fmin(check_at, ph_monotonic_seconds() + RETRY_WAIT);
        if (strcmp(error.message, logged.message) != 0)
            ph_log_at(PH_LOG_WARNING, "%s", error.message);
        logged = error;
        ph_threads_sleep(&front->threads, RETRY_WAIT / 10);
    }
    json_decref(front->declared);
    return NULL;
}
