/* Starts a worker, sends its heartbeats, listens for messages to it, and drains it. */
#include "farm/worker.h"

#include <proofhouse/proofhouse.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/signals.h"
#include "farm/farm.h"
#include "jobs/record.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const double TICK = 0.025, HANDOVER_DELAY = 0.25; /* Seconds. */

/* Whether the task has waited behind another for a while. With batching, tasks report no phases, so
 * we cannot tell. */
static bool is_waiting(const ph_worker_task *task)
{
    return task->next && !task->has_finished && !task->has_started_work &&
           task->worker->host->settings->batch_size == 1 &&
           ph_monotonic_seconds() - task->received_at >= HANDOVER_DELAY;
}

/* It lists as many as fit in a message. The fronts take the worker to be able for the rest. */
static json_t *list_refusals(const ph_worker *worker)
{
    enum { BYTES_BESIDE_CAUSE = 200 };
    json_t *refusals = json_object();
    size_t size = 0;
    for (const ph_queue *queue = worker->queues; queue; queue = queue->next) {
        size += queue->standing ? strlen(queue->cause.message) + BYTES_BESIDE_CAUSE : 0;
        if (queue->standing != PH_ABLE && size <= ph_largest_message(&worker->broker) / 2)
            json_object_set_new(
                refusals, queue->name,
                json_pack("{ss so sb}", "standing", PH_STANDING_NAMES[queue->standing], "cause",
                          ph_json_text(queue->cause.message), "blames_key", queue->blames_key));
    }
    return refusals;
}

void ph_send_heartbeat(ph_worker *worker)
{
    json_t *tasks = json_object();
    for (const ph_worker_task *task = worker->tasks; task; task = task->next) {
        if (task->is_claimed)
            json_object_set_new(tasks, ph_task_name(&task->address).text,
                                json_boolean(is_waiting(task)));
    }
    const char *problem = worker->problem.message;
    json_t *heartbeat = json_pack(
        "{ss so ss sf sb so* sb so so}", "id", worker->id, "name", ph_json_text(worker->name.text),
        "release", proofhouse_version(), "ack_wait", worker->ack_wait, "stopping",
        (bool)worker->is_draining, "problem", ph_json_text(*problem ? problem : NULL),
        "has_sound_key", worker->has_sound_key, "tasks", tasks, "refusals", list_refusals(worker));
    ph_broker_send(&worker->broker, ph_name("%s.heartbeat", worker->broker.farm).text,
                   ph_encode_message(heartbeat));
}

static void on_stop(void *context, const natsMsg *message)
{
    ph_worker *worker = context;
    ph_answer answer;
    ph_error ignored;
    const bool is_read = ph_decode_answer(&answer, ph_message_text(message), &ignored) == PH_OK;
    ph_threads_lock(&worker->threads);
    for (ph_worker_task *task = worker->tasks; task && is_read; task = task->next) {
        const ph_subject own = ph_task_subject(worker->broker.farm, "stop", &task->address);
        if (strcmp(own.text, natsMsg_GetSubject(message)) == 0 &&
            (answer == PH_ANSWER_DROP || is_waiting(task))) {
            task->is_dropped |= answer == PH_ANSWER_DROP;
            ph_task_cancel(task);
        }
    }
    ph_threads_unlock_and_notify(&worker->threads);
}

/* Returns whether the worker has tasks, or may still pull one. */
static bool send_heartbeats(ph_worker *worker, bool must_abandon)
{
    const double now = ph_monotonic_seconds();
    ph_threads_lock(&worker->threads);
    const bool is_due = now - worker->heartbeat_at >= ph_heartbeat_interval(worker->ack_wait) &&
                        ph_broker_is_up(&worker->broker);
    for (ph_worker_task *task = worker->tasks; task; task = task->next) {
        if (is_due)
            natsMsg_InProgress(task->message, NULL);
        if (must_abandon)
            ph_task_cancel(task);
    }
    if (is_due) {
        worker->heartbeat_at = now;
        ph_send_heartbeat(worker);
    }
    const bool is_working = worker->tasks || worker->is_pulling;
    ph_threads_unlock(&worker->threads);
    return is_working;
}

/* Returns when a signal comes, or fails when the broker closes the connection for good. */
static ph_status work(ph_worker *worker, ph_error *error)
{
    while (!ph_await_stop(TICK)) {
        PH_TRY(ph_broker_keep_open(&worker->broker, error));
        send_heartbeats(worker, false);
    }
    return PH_OK;
}

/* Finishes the tasks that it has. After `seconds`, or at another signal, it hands the rest back. */
static void drain(ph_worker *worker, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    ph_threads_lock(&worker->threads);
    worker->is_draining = true;
    ph_send_heartbeat(worker);
    ph_threads_unlock_and_notify(&worker->threads);
    ph_log("draining");
    while (send_heartbeats(worker, ph_monotonic_seconds() >= until)) {
        if (ph_await_stop(TICK))
            until = 0;
    }
}

/* The puller starts last, so that there are no tasks to settle if this fails. */
static ph_status start(ph_worker *worker, const ph_farm_settings *settings, ph_error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    worker->name = ph_name("%s-%d", host, (int)getpid());
    ph_new_id(worker->id);
    ph_expect_mixed_work(worker);
    ph_check_worker(worker);
    ph_log("this is worker %s", worker->name.text);
    const char *farm = settings->farm;
    worker->broker = (ph_broker){
        .settings = settings,
        .farm = farm,
        .subscribers = {{ph_name("%s.stop.>", farm), on_stop, worker, NULL},
                        {ph_name("%s.queued.*", farm), ph_on_announcement, worker, NULL},
                        {ph_name("%s.bell", farm), ph_on_announcement, worker, NULL}}};
    PH_TRY(ph_broker_open(&worker->broker, "worker", error));
    PH_TRY(ph_threads_start(&worker->threads, ph_run_reporter, worker, error));
    return ph_threads_start(&worker->threads, ph_run_puller, worker, error);
}

ph_status ph_run_worker(const ph_host *host, const ph_farm_settings *settings, double drain_timeout,
                        ph_error *error)
{
    ph_worker worker = {.host = host, .ack_wait = settings->ack_wait, .is_pulling = true};
    ph_threads_init(&worker.threads);
    ph_status status = start(&worker, settings, error);
    if (status == PH_OK) {
        status = work(&worker, error);
        drain(&worker, status == PH_OK ? drain_timeout : 0);
    }
    ph_threads_stop(&worker.threads);
    if (status == PH_OK) /* This makes sure that the last acknowledgements arrive. */
        ph_broker_round_trip(&worker.broker, 1);
    ph_threads_lock(&worker.threads);
    ph_forget_queues(&worker, INFINITY);
    ph_threads_unlock(&worker.threads);
    ph_broker_close(&worker.broker);
    ph_threads_destroy(&worker.threads);
    return status;
}
