#include "farm/front.h"

#include "base/timeline.h"
#include "jobs/recorder.h"

#include <math.h>
#include <stdlib.h>

/* Seconds that workers get, after the front, to find a broker that has come back. */
static const double RECONNECTION_GRACE = 0.5;

/* Reports from several partitions of one loss count once. */
static void record_loss(const ph_farm_front *front, ph_farm_job *job, const ph_note *note)
{
    if (job->is_input_lost)
        return;
    job->is_input_lost = true;
    job->due_at = 0;
    if (++job->losses <= front->settings->tries)
        return;
    ph_error why = note->cause;
    ph_error_prefix(&why, "the input was sent %u times, and never arrived whole: ", job->losses);
    ph_condemn(job, &why);
}

static ph_answer hear(ph_farm_front *front, const ph_address *address, const ph_note *note)
{
    ph_answer answer = PH_ANSWER_DROP;
    bool is_starting = false;
    ph_crew_lock(&front->crew);
    ph_farm_job *job = ph_find_job(front, address->job);
    if (job && ph_is_open(job, address->partition)) {
        ph_tries_rules rules = ph_current_rules(front);
        answer = ph_tries_hear(&job->tries[address->partition], note, &rules);
        if (note->kind == PH_NOTE_LOST)
            record_loss(front, job, note);
        is_starting = note->kind == PH_NOTE_HOLD && !job->has_started;
        job->has_started |= is_starting;
    }
    ph_crew_unlock(&front->crew);
    if (is_starting)
        front->events.started(front->events.user, address->job);
    /* The store may be about to start it: a restarted front recovers its jobs one by one. */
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
    ph_answer answer = hear(front, &address, &note);
    if (answer == PH_ANSWER_DROP && note.kind == PH_NOTE_HOLD) /* It missed the first notice. */
        ph_stop_partition(front, &address);
    if (natsMsg_GetReply(message)) {
        char *text = ph_encode_answer(answer);
        ph_link_send(&front->link, natsMsg_GetReply(message), text);
        free(text);
    }
}

static bool is_beyond_hope(ph_error *why, const ph_farm_job *job, const ph_tries_rules *rules)
{
    if (job->failure) {
        *why = *job->failure;
        return true;
    }
    for (unsigned k = 0; k < job->partition_count; k++) {
        if (ph_is_open(job, k) && ph_tries_are_spent(why, &job->tries[k], rules))
            return true;
    }
    return false;
}

/* Fails one job if any deserves it, and says whether it did. */
static bool fail_a_job(ph_farm_front *front, double heard_until)
{
    ph_error why;
    ph_crew_lock(&front->crew);
    ph_tries_rules rules = ph_current_rules(front);
    rules.now = heard_until;
    const ph_farm_job *job = front->jobs;
    while (job && (job->has_ended || !is_beyond_hope(&why, job, &rules)))
        job = job->next;
    ph_address address = job ? job->address : (ph_address){0};
    ph_times times = {.in[PH_QUEUED] = job ? ph_monotonic_seconds() - job->arrived_at : 0};
    ph_crew_unlock(&front->crew);
    if (!job || !front->events.failed(front->events.user, address.job, why.message, &times))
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

/* Silence is held against a worker only while round trips show that we could have heard it. */
void *ph_run_monitor(void *context)
{
    ph_farm_front *front = context;
    const double interval = ph_pulse_interval(front->settings->ack_wait);
    double checked_at = 0;
    uint64_t epoch = 0;
    while (!front->crew.is_stopping) {
        answer_next_note(front, fmin(interval, PH_LISTENING_SLICE));
        double now = ph_monotonic_seconds();
        if (now - checked_at < fmin(interval, 1))
            continue;
        uint64_t last_epoch = epoch;
        bool can_hear = ph_link_round_trip(&front->link, 2 * interval);
        epoch = ph_link_epoch(&front->link);
        if (!can_hear || epoch != last_epoch) {
            ph_crew_lock(&front->crew);
            front->hearing_since = ph_monotonic_seconds() + RECONNECTION_GRACE;
            ph_crew_unlock(&front->crew);
        }
        while (has_unread_notes(front) && !front->crew.is_stopping)
            answer_next_note(front, 0);
        while (fail_a_job(front, now))
            continue;
        checked_at = now;
    }
    return NULL;
}
