/* Starts a worker, sends its heartbeats, listens for messages to it, and drains it. */
#include "farm/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/signals.h"
#include "farm/farm.h"

#include <string.h>

static const double TICK = 0.025; /* Seconds. */

static bool is_same_address(const ph_address *a, const ph_address *b)
{
    return a->partition == b->partition && strcmp(a->job, b->job) == 0 &&
           strcmp(a->front, b->front) == 0;
}

static void handle_stop(ph_worker *worker, const ph_address *address, ph_text text)
{
    ph_answer answer;
    ph_error ignored;
    if (ph_decode_answer(&answer, text, &ignored) != PH_OK || answer != PH_ANSWER_DROP)
        return;
    ph_threads_lock(&worker->threads);
    for (ph_worker_task *task = worker->tasks; task; task = task->next) {
        if (is_same_address(&task->address, address)) {
            task->is_stopped_by_front = true;
            ph_task_cancel(task);
        }
    }
    ph_threads_unlock_and_notify(&worker->threads);
}

/* Keeps the front from failing a job that this worker could prove, however busy it is now. */
static void handle_decline(ph_worker *worker, const ph_address *address, ph_text text)
{
    ph_work_item item;
    ph_key *key = NULL;
    ph_error ignored;
    if (worker->is_draining || ph_decode_work_item(&item, text, &ignored) != PH_OK ||
        ph_check_provable(&key, worker, address, &item, &ignored) != PH_OK)
        return;
    ph_key_release(key);
    ph_note note = {.kind = PH_NOTE_ABLE};
    ph_random_token(note.attempt);
    ph_send_note(&worker->broker, address, &note);
    ph_threads_lock(&worker->threads);
    worker->polls_fast_until = ph_monotonic_seconds() + 2 * PH_LONGEST_REDELIVERY_DELAY;
    ph_threads_unlock(&worker->threads);
}

static void listen_to(ph_worker *worker, natsSubscription *subscription,
                      void (*handle)(ph_worker *, const ph_address *, ph_text))
{
    while (!worker->threads.is_stopping) {
        natsMsg *message = ph_next_message(subscription, PH_LISTEN_TIMEOUT);
        ph_address address;
        if (message && ph_read_address(&address, natsMsg_GetSubject(message)))
            handle(worker, &address, ph_message_text(message));
        natsMsg_Destroy(message);
    }
}

static void *listen_for_stops(void *context)
{
    ph_worker *worker = context;
    listen_to(worker, worker->stops, handle_stop);
    return NULL;
}

/* This has its own thread, because it may open a key, and that must not delay a stop. */
static void *listen_for_declines(void *context)
{
    ph_worker *worker = context;
    listen_to(worker, worker->declines, handle_decline);
    return NULL;
}

/* Returns whether the worker has tasks, or may still pull one. */
static bool send_heartbeats(ph_worker *worker, bool must_abandon)
{
    ph_threads_lock(&worker->threads);
    for (ph_worker_task *task = worker->tasks; task; task = task->next) {
        if (task->next_heartbeat_at <= ph_monotonic_seconds())
            ph_task_heartbeat(task);
        if (must_abandon)
            ph_task_cancel(task);
    }
    bool is_working = worker->tasks || worker->is_pulling;
    ph_threads_unlock(&worker->threads);
    return is_working;
}

/* Returns when a signal comes, or fails when the broker closes the connection for good. */
static ph_status work(ph_worker *worker, ph_error *error)
{
    while (!ph_await_stop(TICK)) {
        PH_TRY(ph_broker_check_open(&worker->broker, error));
        send_heartbeats(worker, false);
    }
    return PH_OK;
}

/* Finishes the tasks that it has. After `seconds`, or at another signal, it hands the rest back. */
static void drain(ph_worker *worker, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    worker->is_draining = true;
    ph_log("draining");
    while (send_heartbeats(worker, ph_monotonic_seconds() >= until)) {
        if (ph_await_stop(TICK))
            until = 0;
    }
}

/* The puller starts last, so that there are no tasks to settle if this fails. */
static ph_status start(ph_worker *worker, const ph_farm_settings *settings, ph_error *error)
{
    ph_broker *broker = &worker->broker;
    PH_TRY(ph_broker_open(broker, settings, "worker", error));
    PH_TRY(ph_broker_subscribe(&worker->stops, broker, ph_name("%s.stop.>", broker->farm).text,
                               error));
    PH_TRY(ph_broker_subscribe(&worker->declines, broker,
                               ph_name("%s.declined.>", broker->farm).text, error));
    PH_TRY(ph_threads_start(&worker->threads, listen_for_stops, worker, error));
    PH_TRY(ph_threads_start(&worker->threads, listen_for_declines, worker, error));
    PH_TRY(ph_threads_start(&worker->threads, ph_run_reporter, worker, error));
    return ph_threads_start(&worker->threads, ph_run_puller, worker, error);
}

ph_status ph_run_worker(const ph_host *host, const ph_farm_settings *settings, double drain_timeout,
                        ph_error *error)
{
    ph_worker worker = {.host = host, .is_pulling = true};
    ph_threads_init(&worker.threads);
    ph_status status = start(&worker, settings, error);
    if (status == PH_OK) {
        status = work(&worker, error);
        drain(&worker, status == PH_OK ? drain_timeout : 0);
    }
    ph_threads_stop(&worker.threads);
    if (status == PH_OK) /* This makes sure that the last acknowledgements arrive. */
        ph_broker_round_trip(&worker.broker, 1);
    natsSubscription_Destroy(worker.stops);
    natsSubscription_Destroy(worker.declines);
    ph_broker_close(&worker.broker);
    ph_threads_destroy(&worker.threads);
    return status;
}
