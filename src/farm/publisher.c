/* Publishing is idempotent: it adds whatever of a job NATS lacks. The same step so serves a new
 * job, a retry, a job recovered from the store, and a broker that has lost its disk. */
#include "farm/front.h"

#include "base/text.h"
#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double RETRY_WAIT = 0.25; /* Seconds. */
static const double ACK_WAITS_BETWEEN_AUDITS = 4;

typedef struct {
    ph_farm_front *front;
    bool has_streams;
    uint64_t epoch;
    double audit_at;
    ph_error last_complaint;
} publisher;

static void complain(publisher *p, const char *trouble, const ph_error *error)
{
    p->front->trouble = trouble;
    if (strcmp(error->message, p->last_complaint.message) != 0)
        ph_log("%s", error->message);
    p->last_complaint = *error;
}

/* Declares the streams, and has every job and every leftover looked at again. */
static ph_status audit(publisher *p, ph_error *error)
{
    ph_farm_front *front = p->front;
    p->epoch = ph_link_epoch(&front->link);
    PH_TRY(ph_link_check(&front->link, error));
    PH_TRY(ph_declare_streams(&front->link, front->name, error));
    p->audit_at = ph_monotonic_seconds() + ACK_WAITS_BETWEEN_AUDITS * front->settings->ack_wait;
    front->trouble = NULL;
    ph_crew_lock(&front->crew);
    for (ph_farm_job *job = front->jobs; job; job = job->next)
        job->due_at = 0;
    front->wants_sweep = true;
    ph_crew_announce(&front->crew);
    return PH_OK;
}

static ph_subject work_subject(const ph_link *link, const ph_farm_job *job, unsigned partition)
{
    ph_address address = job->address;
    address.partition = partition;
    return ph_work_subject(link->farm, job->reference.priority, &address);
}

/* A front that restarts takes the key that its folder has by then. */
static bool names_another_key(const natsMsg *message, const ph_farm_job *job)
{
    ph_reference queued;
    ph_error ignored;
    return ph_decode_reference(&queued, ph_message_text(message), &ignored) == PH_OK &&
           strcmp(queued.fingerprint, job->reference.fingerprint) != 0;
}

/* Clears the bits of the partitions that are in the queue, or with a worker. */
static ph_status keep_missing(uint32_t *partitions, const ph_link *link, const ph_farm_job *job,
                              ph_error *error)
{
    for (unsigned k = 0; k < job->partition_count; k++) {
        ph_subject subject = work_subject(link, job, k);
        natsMsg *message = NULL;
        if (*partitions & ph_partition_bit(k))
            PH_TRY(ph_stream_get(&message, link, PH_WORK_STREAM, subject.text, error));
        if (!message)
            continue;
        bool is_stale = names_another_key(message, job);
        natsMsg_Destroy(message);
        if (is_stale) {
            PH_TRY(ph_stream_delete(link, PH_WORK_STREAM, subject.text, error));
            ph_recount_work(link, job->reference.priority);
        } else {
            *partitions &= ~ph_partition_bit(k);
        }
    }
    return PH_OK;
}

static ph_status send_input(const ph_link *link, ph_farm_job *job, ph_error *error)
{
    ph_payload *payload = &job->reference.input;
    if (!*payload->digest &&
        ph_payload_describe(payload, PH_INPUT_PAYLOAD, &job->input, error) != PH_OK)
        return PH_BAD_INPUT;
    ph_transfer transfer = {link, &job->address, &job->has_ended};
    ph_status status = ph_payload_send(transfer, payload, &job->input, error);
    ph_error ignored;
    if (status == PH_NO_MEMORY) /* Half an input would only take room from results. */
        ph_payload_purge(link, &job->address, PH_INPUT_PAYLOAD, &ignored);
    return status;
}

static ph_status send_references(const ph_link *link, const ph_farm_job *job, uint32_t partitions,
                                 ph_error *error)
{
    char *text = ph_encode_reference(&job->reference);
    if (!text)
        return ph_fail(error, PH_BAD_INPUT, "cannot queue the job: is its circuit's name UTF-8?");
    ph_text body = {(const uint8_t *)text, strlen(text)};
    ph_status status = PH_OK;
    for (unsigned k = 0; k < job->partition_count && status == PH_OK; k++) {
        if (partitions & ph_partition_bit(k))
            status = ph_stream_add_once(link, work_subject(link, job, k).text, body, error);
    }
    free(text);
    ph_ring_for_workers(link);
    return status;
}

static ph_status publish(ph_farm_front *front, ph_farm_job *job, uint32_t partitions,
                         bool is_input_lost, ph_error *error)
{
    const ph_link *link = &front->link;
    if (is_input_lost)
        PH_TRY(ph_payload_purge(link, &job->address, PH_INPUT_PAYLOAD, error));
    if (job->may_be_in_nats)
        PH_TRY(keep_missing(&partitions, link, job, error));
    job->may_be_in_nats = true;
    if (partitions || is_input_lost)
        PH_TRY(send_input(link, job, error));
    /* A result may have come since, and be the reason that its reference has gone. */
    ph_crew_lock(&front->crew);
    partitions &= job->has_ended ? 0 : job->open_partitions;
    ph_crew_unlock(&front->crew);
    return partitions ? send_references(link, job, partitions, error) : PH_OK;
}

/* A full broker is waited for while the end of some other job could make room. */
static void note_refusal(const ph_farm_front *front, ph_farm_job *job, ph_error *error)
{
    double now = ph_monotonic_seconds();
    bool may_get_room = false;
    for (const ph_farm_job *other = front->jobs; other; other = other->next)
        may_get_room |= other != job && other->is_queued;
    if (may_get_room || job->refused_since == 0)
        job->refused_since = now;
    if (now - job->refused_since < front->settings->tries * front->settings->ack_wait)
        return;
    ph_error_prefix(error,
                    "NATS has no room for an input of %s: ", ph_format_bytes(job->input.size).text);
    ph_condemn(job, error);
}

/* With the lock held, which it drops meanwhile. */
static ph_status see_to(ph_farm_front *front, ph_farm_job *job, ph_error *error)
{
    uint32_t partitions = job->open_partitions;
    bool is_input_lost = job->is_input_lost;
    job->is_with_publisher = true;
    job->due_at = INFINITY;
    ph_crew_unlock(&front->crew);

    ph_status status = PH_CANCELLED;
    if (front->events.is_live(front->events.user, job->address.job))
        status = publish(front, job, partitions, is_input_lost, error);
    else /* It ended before it was started here. */
        front->runner.end(&front->runner, job->address.job);

    ph_crew_lock(&front->crew);
    job->is_with_publisher = false;
    if (status == PH_OK) {
        job->is_queued = true;
        job->refused_since = 0;
        if (is_input_lost)
            job->is_input_lost = false;
    } else if (status == PH_BAD_INPUT) {
        ph_condemn(job, error);
    } else if (!job->has_ended) {
        job->due_at = ph_monotonic_seconds() + RETRY_WAIT;
        if (status == PH_NO_MEMORY)
            note_refusal(front, job, error);
    }
    return status;
}

/* New jobs before audits, then by priority, then by age. */
static ph_farm_job *find_due(const ph_farm_front *front)
{
    double now = ph_monotonic_seconds();
    ph_farm_job *best = NULL;
    for (ph_farm_job *job = front->jobs; job; job = job->next) {
        if (job->has_ended || job->failure || job->due_at > now)
            continue;
        if (!best || job->is_queued < best->is_queued ||
            (job->is_queued == best->is_queued &&
             job->reference.priority > best->reference.priority))
            best = job;
    }
    return best;
}

static ph_status publish_next(publisher *p, ph_error *error)
{
    ph_crew *crew = &p->front->crew;
    ph_crew_lock(crew);
    ph_farm_job *job = find_due(p->front);
    if (job) {
        ph_status status = see_to(p->front, job, error);
        ph_crew_announce(crew);
        return status;
    }
    if (!crew->is_stopping)
        ph_crew_wait(crew, RETRY_WAIT);
    ph_crew_unlock(crew);
    return PH_OK;
}

void *ph_run_publisher(void *context)
{
    ph_farm_front *front = context;
    publisher p = {.front = front};
    while (!front->crew.is_stopping) {
        ph_error error;
        ph_status status = PH_OK;
        if (!p.has_streams || ph_monotonic_seconds() >= p.audit_at ||
            ph_link_epoch(&front->link) != p.epoch)
            status = audit(&p, &error);
        if (status == PH_OK)
            status = publish_next(&p, &error);
        p.has_streams = status != PH_IO_ERROR;
        if (status == PH_NO_MEMORY)
            complain(&p, "NATS has no room for more jobs", &error);
        if (status == PH_IO_ERROR) {
            complain(&p, "the streams in NATS are not ready", &error);
            ph_crew_sleep(&front->crew, RETRY_WAIT);
        }
    }
    return NULL;
}
