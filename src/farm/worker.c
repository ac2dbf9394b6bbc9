/* A worker's life: starting, showing that it is alive, listening, and draining. */
#include "farm/worker.h"

#include "base/timeline.h"
#include "farm/farm.h"

#include <string.h>

static const double TICK = 0.025; /* Seconds. */

static bool is_same_partition(const ph_address *a, const ph_address *b)
{
    return a->partition == b->partition && strcmp(a->job, b->job) == 0 &&
           strcmp(a->front, b->front) == 0;
}

static void obey_stop(ph_worker *worker, const ph_address *address, ph_text text)
{
    ph_answer answer;
    ph_error ignored;
    if (ph_decode_answer(&answer, text, &ignored) != PH_OK || answer != PH_ANSWER_DROP)
        return;
    ph_crew_lock(&worker->crew);
    for (ph_farm_task *task = worker->tasks; task; task = task->next) {
        if (is_same_partition(&task->address, address)) {
            task->is_unwanted = true;
            task->is_abandoned = true;
        }
    }
    ph_crew_unlock(&worker->crew);
    ph_cancel_abandoned(worker);
}

/* Keeps the front from failing a job that this worker could prove, however busy it is now. */
static void consider_declined(ph_worker *worker, const ph_address *address, ph_text text)
{
    ph_reference reference;
    ph_key *key = NULL;
    ph_error ignored;
    if (worker->is_draining || ph_decode_reference(&reference, text, &ignored) != PH_OK ||
        ph_vet(&key, worker->host, &reference, &ignored) != PH_OK)
        return;
    ph_key_release(key);
    ph_note note = {.kind = PH_NOTE_ABLE};
    ph_draw_token(note.attempt);
    ph_send_note(&worker->link, address, &note);
    ph_crew_lock(&worker->crew);
    worker->eager_until = ph_monotonic_seconds() + 2 * PH_LONGEST_DECLINE;
    ph_crew_unlock(&worker->crew);
}

static void listen_to(ph_worker *worker, natsSubscription *subscription,
                      void (*handle)(ph_worker *, const ph_address *, ph_text))
{
    while (!worker->crew.is_stopping) {
        natsMsg *message = ph_next_message(subscription, PH_LISTENING_SLICE);
        ph_address address;
        if (message && ph_read_address(&address, natsMsg_GetSubject(message)))
            handle(worker, &address, ph_message_text(message));
        natsMsg_Destroy(message);
    }
}

static void *listen_for_stops(void *context)
{
    ph_worker *worker = context;
    listen_to(worker, worker->stops, obey_stop);
    return NULL;
}

/* On a thread of its own, since opening a key must not delay a stop. */
static void *listen_for_declines(void *context)
{
    ph_worker *worker = context;
    listen_to(worker, worker->declines, consider_declined);
    return NULL;
}

/* Says whether there is any work left, or may yet be. */
static bool pulse(ph_worker *worker, bool must_abandon)
{
    ph_crew_lock(&worker->crew);
    for (ph_farm_task *task = worker->tasks; task; task = task->next) {
        if (task->pulse_at <= ph_monotonic_seconds())
            ph_task_pulse(task);
        if (must_abandon)
            task->is_abandoned = true;
    }
    bool is_working = worker->tasks || worker->is_pulling;
    ph_crew_unlock(&worker->crew);
    if (must_abandon)
        ph_cancel_abandoned(worker);
    return is_working;
}

/* Returns when a signal comes, or fails when the broker turns us away for good. */
static ph_status work(ph_worker *worker, ph_error *error)
{
    while (!ph_await_stop(TICK)) {
        PH_TRY(ph_link_check(&worker->link, error));
        pulse(worker, false);
    }
    return PH_OK;
}

/* Finishes the work in hand. After `seconds`, or at another signal, it hands the rest back. */
static void drain(ph_worker *worker, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    worker->is_draining = true;
    ph_log("draining");
    while (pulse(worker, ph_monotonic_seconds() >= until)) {
        if (ph_await_stop(TICK))
            until = 0;
    }
}

/* The puller is last, so that if any of this fails there are no tasks. */
static ph_status start(ph_worker *worker, ph_error *error)
{
    ph_link *link = &worker->link;
    PH_TRY(ph_link_open(link, &worker->host->settings->nats, "worker", error));
    PH_TRY(ph_link_subscribe(&worker->stops, link, ph_name("%s.stop.>", link->farm).text, error));
    PH_TRY(ph_link_subscribe(&worker->declines, link, ph_name("%s.declined.>", link->farm).text,
                             error));
    PH_TRY(ph_crew_start(&worker->crew, listen_for_stops, worker, error));
    PH_TRY(ph_crew_start(&worker->crew, listen_for_declines, worker, error));
    PH_TRY(ph_crew_start(&worker->crew, ph_run_reporter, worker, error));
    return ph_crew_start(&worker->crew, ph_run_puller, worker, error);
}

ph_status ph_run_worker(const ph_host *host, ph_error *error)
{
    ph_worker worker = {.host = host, .is_pulling = true};
    ph_crew_create(&worker.crew);
    ph_status status = start(&worker, error);
    if (status == PH_OK) {
        status = work(&worker, error);
        drain(&worker, status == PH_OK ? host->settings->drain_timeout : 0);
    }
    ph_crew_stop(&worker.crew);
    if (status == PH_OK) /* So that the last acknowledgements arrive. */
        ph_link_round_trip(&worker.link, 1);
    natsSubscription_Destroy(worker.stops);
    natsSubscription_Destroy(worker.declines);
    ph_link_close(&worker.link);
    ph_crew_destroy(&worker.crew);
    return status;
}
