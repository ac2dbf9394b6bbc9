/* Publishing a job adds whatever part of it NATS lacks, so it is safe to repeat. The same step
 * serves a new job, a retry, a job recovered from the store, and a broker that has lost its disk.
 */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double RETRY_WAIT = 0.25; /* Seconds. */
static const double ACK_WAITS_BETWEEN_CHECKS = 4;

typedef struct {
    ph_farm_front *front;
    bool has_streams;
    uint64_t reconnections;
    double check_at;
    ph_error last_logged;
} publisher;

/* `summary` is for the health check. An error that repeats is logged once. */
static void report_error(publisher *p, const char *summary, const ph_error *error)
{
    p->front->publishing_error = summary;
    if (strcmp(error->message, p->last_logged.message) != 0)
        ph_log("%s", error->message);
    p->last_logged = *error;
}

/* Declares the streams, makes every job due to be published again, and asks for a sweep. */
static ph_status check_streams(publisher *p, ph_error *error)
{
    ph_farm_front *front = p->front;
    p->reconnections = ph_broker_reconnections(&front->broker);
    PH_TRY(ph_broker_check_open(&front->broker, error));
    PH_TRY(ph_declare_streams(&front->broker, front->name, error));
    p->check_at = ph_monotonic_seconds() + ACK_WAITS_BETWEEN_CHECKS * front->settings->ack_wait;
    front->publishing_error = NULL;
    ph_threads_lock(&front->threads);
    for (ph_front_job *job = front->jobs; job; job = job->next)
        job->due_at = 0;
    front->wants_sweep = true;
    ph_threads_unlock_and_notify(&front->threads);
    return PH_OK;
}

static ph_subject work_subject(const ph_broker *broker, const ph_front_job *job,
                               const ph_front_task *task)
{
    const ph_address address = ph_task_address(job, task);
    return ph_work_subject(broker->farm, job->item.priority, &address);
}

/* A front that has restarted uses the key that its folder has now, which may be a new one. */
static bool is_for_another_key(const natsMsg *message, const ph_front_job *job)
{
    ph_work_item queued;
    ph_error ignored;
    return ph_decode_work_item(&queued, ph_message_text(message), &ignored) == PH_OK &&
           strcmp(queued.fingerprint, job->item.fingerprint) != 0;
}

/* Clears `must_publish` if the task is already in the queue, or with a worker. */
static ph_status skip_if_queued(const ph_broker *broker, const ph_front_job *job,
                                ph_front_task *task, ph_error *error)
{
    const ph_subject subject = work_subject(broker, job, task);
    natsMsg *message = NULL;
    PH_TRY(ph_stream_get(&message, broker, PH_WORK_STREAM, subject.text, error));
    if (!message)
        return PH_OK;
    task->must_publish = is_for_another_key(message, job);
    natsMsg_Destroy(message);
    if (task->must_publish) {
        PH_TRY(ph_stream_delete(broker, PH_WORK_STREAM, subject.text, error));
        ph_recount_work(broker, job->item.priority);
    }
    return PH_OK;
}

/* The engine keeps the digest, so only a key's first job waits for it. If the key cannot be read,
 * the job goes without one. */
static void add_key_digest(ph_front_job *job)
{
    ph_error error;
    if (ph_fault_of(ph_key_find_digest(&job->item.key_digest, job->key_to_hash, &job->has_ended,
                                       &error)) != PH_NO_FAULT)
        ph_log("%s", error.message);
    ph_key_release(job->key_to_hash);
    job->key_to_hash = NULL;
}

static ph_status send_input(const ph_broker *broker, ph_front_job *job, ph_error *error)
{
    const ph_input *input = &job->statement->input;
    ph_payload *payload = &job->item.input;
    if (!*payload->digest)
        PH_TRY(ph_payload_describe(payload, PH_INPUT_PAYLOAD, input, error));
    ph_payload_transfer transfer = {broker, &job->address, &job->has_ended};
    ph_status status = ph_payload_send(transfer, payload, input, error);
    ph_error ignored;
    if (status == PH_NO_SPACE) /* Part of an input is useless, and takes space that results need. */
        ph_payload_purge(broker, &job->address, PH_INPUT_PAYLOAD, &ignored);
    return status;
}

static ph_status send_item(const ph_broker *broker, ph_front_job *job, const ph_front_task *task,
                           ph_error *error)
{
    job->item.partitions = task->partitions.count;
    char *text = ph_encode_work_item(&job->item);
    if (!text)
        return ph_fail(error, PH_BAD_INPUT, "cannot queue the job: is its circuit's name UTF-8?");
    const ph_status status = ph_stream_add_once(broker, work_subject(broker, job, task).text,
                                                ph_string_text(text), error);
    free(text);
    return status;
}

/* Takes the lock, clears `must_publish` for each task that is no longer open, and returns whether
 * any is left. */
static bool skip_closed_tasks(ph_farm_front *front, ph_front_job *job)
{
    bool has_any = false;
    ph_threads_lock(&front->threads);
    for (ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++) {
        task->must_publish &= !job->has_ended && ph_is_open(task);
        has_any |= task->must_publish;
    }
    ph_threads_unlock(&front->threads);
    return has_any;
}

static ph_status publish(ph_farm_front *front, ph_front_job *job, bool is_input_lost,
                         ph_error *error)
{
    const ph_broker *broker = &front->broker;
    ph_front_task *const end = job->tasks + job->task_count;
    if (is_input_lost)
        PH_TRY(ph_payload_purge(broker, &job->address, PH_INPUT_PAYLOAD, error));
    for (ph_front_task *task = job->tasks; task < end && job->may_be_in_nats; task++) {
        if (task->must_publish)
            PH_TRY(skip_if_queued(broker, job, task, error));
    }
    job->may_be_in_nats = true;
    if (!skip_closed_tasks(front, job) && !is_input_lost)
        return PH_OK;
    if (job->key_to_hash)
        add_key_digest(job);
    PH_TRY(send_input(broker, job, error));
    /* A task's item may be missing from the queue because its result has just arrived. */
    if (!skip_closed_tasks(front, job))
        return PH_OK;
    ph_status status = PH_OK;
    for (const ph_front_task *task = job->tasks; task < end && status == PH_OK; task++) {
        if (task->must_publish)
            status = send_item(broker, job, task, error);
    }
    ph_wake_workers(broker);
    return status;
}

/* The job waits for as long as another job is in NATS, since that one's end may free some space. */
static void handle_full_broker(const ph_farm_front *front, ph_front_job *job, ph_error *error)
{
    double now = ph_monotonic_seconds();
    bool may_get_space = false;
    for (const ph_front_job *other = front->jobs; other; other = other->next)
        may_get_space |= other != job && other->is_published;
    if (may_get_space || job->refused_since == 0)
        job->refused_since = now;
    if (now - job->refused_since < front->settings->tries * front->settings->ack_wait)
        return;
    ph_error_prefix(error, "NATS has no room for an input of %s: ",
                    ph_format_bytes(job->statement->input.size).text);
    ph_schedule_failure(job, PH_NO_SPACE, error);
}

/* Called with the lock held, which it releases while it talks to NATS. */
static ph_status handle_job(ph_farm_front *front, ph_front_job *job, ph_error *error)
{
    const bool is_input_lost = job->is_input_lost;
    for (unsigned i = 0; i < job->task_count; i++)
        job->tasks[i].must_publish = ph_is_open(&job->tasks[i]);
    job->is_being_published = true;
    job->due_at = INFINITY;
    ph_threads_unlock(&front->threads);

    ph_status status = PH_CANCELLED;
    if (front->events.is_live(front->events.user, job->address.job))
        status = publish(front, job, is_input_lost, error);
    else /* It ended before this runner had it. */
        front->runner.end(&front->runner, job->address.job);

    ph_threads_lock(&front->threads);
    job->is_being_published = false;
    if (status == PH_OK) {
        job->is_published = true;
        job->refused_since = 0;
        if (is_input_lost)
            job->is_input_lost = false;
    } else if (status != PH_UNREACHABLE && status != PH_NO_SPACE && status != PH_CANCELLED) {
        ph_schedule_failure(job, status, error);
    } else if (!job->has_ended) {
        job->due_at = ph_monotonic_seconds() + RETRY_WAIT;
        if (status == PH_NO_SPACE)
            handle_full_broker(front, job, error);
    }
    return status;
}

/* Jobs that were never published come first, then the higher priority, then the older job. */
static ph_front_job *find_due(const ph_farm_front *front)
{
    double now = ph_monotonic_seconds();
    ph_front_job *best = NULL;
    for (ph_front_job *job = front->jobs; job; job = job->next) {
        if (job->has_ended || job->failure || job->due_at > now)
            continue;
        if (!best || job->is_published < best->is_published ||
            (job->is_published == best->is_published && job->item.priority > best->item.priority))
            best = job;
    }
    return best;
}

static ph_status publish_next(publisher *p, ph_error *error)
{
    ph_threads *threads = &p->front->threads;
    ph_threads_lock(threads);
    ph_front_job *job = find_due(p->front);
    if (job) {
        const bool was_refused = job->refused_since != 0;
        ph_status status = handle_job(p->front, job, error);
        if (status == PH_OK && was_refused)
            p->front->publishing_error = NULL;
        ph_threads_unlock_and_notify(threads);
        return status;
    }
    if (!threads->is_stopping)
        ph_threads_wait(threads, RETRY_WAIT);
    ph_threads_unlock(threads);
    return PH_OK;
}

void *ph_run_publisher(void *context)
{
    ph_farm_front *front = context;
    publisher p = {.front = front};
    while (!front->threads.is_stopping) {
        ph_error error;
        ph_status status = PH_OK;
        if (!p.has_streams || ph_monotonic_seconds() >= p.check_at ||
            ph_broker_reconnections(&front->broker) != p.reconnections)
            status = check_streams(&p, &error);
        if (status == PH_OK)
            status = publish_next(&p, &error);
        p.has_streams = status != PH_UNREACHABLE;
        if (status == PH_NO_SPACE)
            report_error(&p, "NATS has no room for more jobs", &error);
        if (status == PH_UNREACHABLE) {
            report_error(&p, "the streams in NATS are not ready", &error);
            ph_threads_sleep(&front->threads, RETRY_WAIT);
        }
    }
    return NULL;
}
