/* Answers the workers' notes, and fails the jobs that have no tries left. */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"
#include "jobs/record.h"

#include <math.h>
#include <stdlib.h>

/* The extra seconds that workers get to reconnect to a broker, after the front has done so. */
static const double RECONNECTION_GRACE = 0.5;

/* Several tasks may report the same loss. It counts once, until the input has been sent again. */
static void record_loss(const ph_farm_front *front, ph_front_job *job, const ph_note *note)
{
    if (job->is_input_lost)
        return;
    job->is_input_lost = true;
    job->due_at = 0;
    if (++job->losses <= front->settings->tries)
        return;
    ph_error why = note->cause;
    ph_error_prefix(&why, "the input was sent %u times, and never arrived whole: ", job->losses);
    ph_schedule_failure(job, PH_IO_ERROR, &why);
}

static ph_answer handle_note(ph_farm_front *front, const ph_address *address, const ph_note *note)
{
    ph_answer answer = PH_ANSWER_DROP;
    bool is_starting = false;
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    ph_front_task *task = ph_find_task(job, address->partition);
    if (ph_is_open(task)) {
        ph_tries_rules rules = ph_current_rules(front);
        answer = ph_tries_record(&task->tries, note, &rules);
        if (note->kind == PH_NOTE_LOST)
            record_loss(front, job, note);
        is_starting = note->kind == PH_NOTE_HOLD && !job->has_started;
        job->has_started |= is_starting;
    }
    ph_threads_unlock(&front->threads);
    if (is_starting)
        front->events.started(front->events.user, address->job);
    /* A front that has restarted may not have recovered this job yet. */
    if (!job && front->events.is_live(front->events.user, address->job))
        return PH_ANSWER_WAIT;
    return answer;
}

static void answer_note(ph_farm_front *front, const natsMsg *message)
{
    ph_address address;
    ph_note note;
    ph_error error;
    if (!ph_read_address(&address, natsMsg_GetSubject(message)))
        return;
    if (ph_decode_note(&note, ph_message_text(message), &error) != PH_OK) {
        ph_log("job %.*s: %s", PH_SHOWN_ID_LENGTH, address.job, error.message);
        return;
    }
    ph_answer answer = handle_note(front, &address, &note);
    if (answer == PH_ANSWER_DROP && note.kind == PH_NOTE_HOLD) /* It missed being stopped. */
        ph_stop_task(front, &address);
    if (natsMsg_GetReply(message)) {
        char *text = ph_encode_answer(answer);
        ph_broker_send(&front->broker, natsMsg_GetReply(message), text);
        free(text);
    }
}

static ph_status check_job(const ph_front_job *job, const ph_tries_rules *rules, ph_error *error)
{
    if (job->has_ended)
        return PH_OK;
    if (job->failure) {
        *error = job->failure->cause;
        return job->failure->status;
    }
    for (const ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++) {
        if (ph_is_open(task))
            PH_TRY(ph_tries_check(&task->tries, rules, error));
    }
    return PH_OK;
}

/* Fails the first job that should fail, and returns whether there was one. */
static bool fail_a_job(ph_farm_front *front, double notes_read_until)
{
    ph_error cause;
    ph_status status = PH_OK;
    ph_threads_lock(&front->threads);
    ph_tries_rules rules = ph_current_rules(front);
    rules.now = notes_read_until;
    const ph_front_job *job = front->jobs;
    while (job && (status = check_job(job, &rules, &cause)) == PH_OK)
        job = job->next;
    ph_address address = job ? job->address : (ph_address){0};
    ph_times times = {.in[PH_QUEUED] = job ? ph_monotonic_seconds() - job->arrived_at : 0};
    ph_threads_unlock(&front->threads);
    if (!job ||
        !front->events.failed(front->events.user, address.job, status, cause.message, &times))
        return false;
    front->runner.end(&front->runner, address.job);
    return true;
}

static bool has_unread_notes(const ph_farm_front *front)
{
    int count = 0;
    return natsSubscription_GetPending(front->notes, &count, NULL) == NATS_OK && count > 0;
}

static void answer_next_note(ph_farm_front *front, double seconds)
{
    natsMsg *message = ph_next_message(front->notes, seconds);
    if (message)
        answer_note(front, message);
    natsMsg_Destroy(message);
}

/* A missing heartbeat counts as a crash only if a round trip to the broker shows that this front
 * would have received it. */
void *ph_run_monitor(void *context)
{
    ph_farm_front *front = context;
    const double interval = ph_heartbeat_interval(front->settings->ack_wait);
    double checked_at = 0;
    uint64_t reconnections = 0;
    while (!front->threads.is_stopping) {
        answer_next_note(front, fmin(interval, PH_LISTEN_TIMEOUT));
        double now = ph_monotonic_seconds();
        if (now - checked_at < fmin(interval, 1))
            continue;
        uint64_t last_reconnections = reconnections;
        bool is_connected = ph_broker_round_trip(&front->broker, 2 * interval);
        reconnections = ph_broker_reconnections(&front->broker);
        if (!is_connected || reconnections != last_reconnections) {
            ph_threads_lock(&front->threads);
            front->connected_since = ph_monotonic_seconds() + RECONNECTION_GRACE;
            ph_threads_unlock(&front->threads);
        }
        while (has_unread_notes(front) && !front->threads.is_stopping)
            answer_next_note(front, 0);
        while (fail_a_job(front, now))
            continue;
        checked_at = now;
    }
    return NULL;
}
