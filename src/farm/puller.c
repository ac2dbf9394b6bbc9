/* Decides when a worker pulls a task, and from which priority.
 *
 * A pull takes one task and never waits. A front wakes idle workers when it queues a job, so a new
 * job does not wait for a poll. Workers also poll, because nothing announces a redelivery.
 * A full one polls only for what may have a deadline. */
#include "farm/worker.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_SKIPS = 8, /* A priority that was passed over so many times is tried first. */
    MOST_UNREPORTED = 8,
};

/* Seconds. */
static const double SHORTEST_PAUSE = 0.005;
static const double FAST_POLL_PAUSE = 0.02;
static const double LONGEST_BUSY_PAUSE = 0.1;
static const double LONGEST_IDLE_PAUSE = 1;
static const double HANDOVER_DELAY = 0.25;
static const double WAIT_FOR_IDLE_WORKERS = 0.5;

/* A worker that is FULL has no room in its engine. One that is BLOCKED may take nothing at all. */
typedef enum { BLOCKED, FULL, BUSY, IDLE } workload;

typedef struct {
    ph_worker *worker;
    natsSubscription *wake_ups; /* Null unless the worker is idle. */
    unsigned skips[PH_PRIORITY_COUNT];
    double handover_check_at;
    double deadline_check_at;
    double pause; /* It grows while the queue stays empty. */
} puller;

static workload find_workload(ph_worker *worker)
{
    unsigned running = 0, unreported = 0;
    ph_threads_lock(&worker->threads);
    bool must_wait = ph_monotonic_seconds() < worker->paused_until;
    for (const ph_worker_task *task = worker->tasks; task; task = task->next) {
        running += !task->has_finished;
        unreported += task->has_finished;
        must_wait |= task->has_finished ? task->status == PH_DEVICE_ERROR : task->must_stay_alone;
    }
    ph_threads_unlock(&worker->threads);
    if (must_wait || unreported >= MOST_UNREPORTED)
        return BLOCKED;
    if (!ph_engine_has_room(worker->host->engine))
        return FULL;
    return running > 0 ? BUSY : IDLE;
}

static bool pull_at(ph_delivery *delivery, puller *p, unsigned priority)
{
    p->skips[priority] = 0;
    if (p->worker->is_draining || !ph_pull_work(delivery, &p->worker->broker, priority))
        return false;
    for (unsigned lower = 0; lower < priority; lower++)
        p->skips[lower]++;
    return true;
}

static bool pull(ph_delivery *delivery, puller *p)
{
    for (unsigned priority = 0; priority < PH_PRIORITY_COUNT; priority++) {
        if (p->skips[priority] >= MOST_SKIPS && pull_at(delivery, p, priority))
            return true;
    }
    for (unsigned priority = PH_PRIORITY_COUNT; priority-- > 0;) {
        if (pull_at(delivery, p, priority))
            return true;
    }
    return false;
}

/* Only idle workers subscribe, so if there are none the broker replies at once that nobody does. */
static bool is_another_idle(const ph_broker *broker)
{
    natsMsg *reply =
        ph_broker_request(broker, ph_wake_subject(broker).text, "", WAIT_FOR_IDLE_WORKERS);
    ph_answer answer;
    ph_error ignored;
    bool is_idle = reply && ph_decode_answer(&answer, ph_message_text(reply), &ignored) == PH_OK &&
                   answer == PH_ANSWER_WAIT;
    natsMsg_Destroy(reply);
    return is_idle;
}

/* A job with a deadline is high or urgent. A full worker takes such a task if that is above all
 * that it is running, so it holds at most two extra. */
static bool pull_for_deadline(ph_delivery *delivery, puller *p)
{
    ph_worker *worker = p->worker;
    if (!worker->host->has_deadline_keys || ph_monotonic_seconds() < p->deadline_check_at)
        return false;
    p->deadline_check_at = ph_monotonic_seconds() + LONGEST_BUSY_PAUSE;
    unsigned highest = PH_NORMAL;
    ph_threads_lock(&worker->threads);
    for (const ph_worker_task *task = worker->tasks; task; task = task->next)
        highest = (unsigned)ph_max(highest, task->has_finished ? PH_LOW : task->item.priority);
    ph_threads_unlock(&worker->threads);
    if (highest == PH_URGENT || is_another_idle(&worker->broker))
        return false;
    return pull_at(delivery, p, PH_URGENT) || (highest < PH_HIGH && pull_at(delivery, p, PH_HIGH));
}

/* With the lock held: the newest task, if it has waited behind another for a while. A redelivery is
 * never chosen, because it could go back and forth with an idle worker that lacks its key. */
static ph_worker_task *find_waiting_task(const puller *p)
{
    const ph_worker *worker = p->worker;
    ph_worker_task *newest = worker->tasks;
    bool is_waiting = ph_count_running(worker) > 1 && !newest->has_finished &&
                      !newest->has_started_work && !newest->delivery.is_redelivery &&
                      ph_monotonic_seconds() - newest->received_at >= HANDOVER_DELAY;
    return is_waiting ? newest : NULL;
}

/* Returns a waiting task to the queue if another worker has become idle. With batching, tasks
 * report no phases, so we cannot tell which are only waiting. */
static void hand_over_waiting_task(puller *p)
{
    ph_worker *worker = p->worker;
    if (worker->host->settings->batch_size > 1 || ph_monotonic_seconds() < p->handover_check_at)
        return;
    p->handover_check_at = ph_monotonic_seconds() + HANDOVER_DELAY;
    ph_threads_lock(&worker->threads);
    bool has_waiting = find_waiting_task(p) != NULL;
    ph_threads_unlock(&worker->threads);
    if (!has_waiting || !is_another_idle(&worker->broker))
        return;
    ph_threads_lock(&worker->threads);
    ph_worker_task *waiting = find_waiting_task(p);
    if (waiting)
        ph_task_cancel(waiting);
    ph_threads_unlock(&worker->threads);
}

/* A busy worker asks whether to leave the next task to this idle one. It should not, if this one
 * has been declining what is in the queue. */
static void answer_busy_worker(ph_worker *worker, const char *reply)
{
    ph_threads_lock(&worker->threads);
    bool is_declining = ph_monotonic_seconds() < worker->declining_until;
    ph_threads_unlock(&worker->threads);
    char *text = ph_encode_answer(is_declining ? PH_ANSWER_GO : PH_ANSWER_WAIT);
    ph_broker_send(&worker->broker, reply, text);
    free(text);
}

static void set_idle(puller *p, bool is_idle)
{
    const ph_broker *broker = &p->worker->broker;
    ph_error ignored;
    if (is_idle && !p->wake_ups) {
        ph_broker_subscribe(&p->wake_ups, broker, ph_wake_subject(broker).text, &ignored);
    } else if (!is_idle) {
        natsSubscription_Destroy(p->wake_ups);
        p->wake_ups = NULL;
    }
}

static bool should_poll_fast(ph_worker *worker)
{
    ph_threads_lock(&worker->threads);
    bool should = ph_monotonic_seconds() < worker->polls_fast_until;
    ph_threads_unlock(&worker->threads);
    return should;
}

/* Returns whether it was woken. */
static bool wait_for_wake_up(puller *p, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    while (!p->worker->is_draining && ph_monotonic_seconds() < until) {
        bool is_last = should_poll_fast(p->worker);
        double slice = is_last ? FAST_POLL_PAUSE : PH_LISTEN_TIMEOUT;
        natsMsg *message =
            ph_next_message(p->wake_ups, fmin(slice, until - ph_monotonic_seconds()));
        bool is_woken = message && !natsMsg_GetReply(message);
        if (message && !is_woken)
            answer_busy_worker(p->worker, natsMsg_GetReply(message));
        natsMsg_Destroy(message);
        if (is_woken || is_last)
            return is_woken;
    }
    return false;
}

/* The engine does not signal when it has room, so a full worker checks often. That uses no network.
 */
static void wait_for_change(ph_worker *worker, workload load, double seconds)
{
    ph_threads_lock(&worker->threads);
    bool has_become_idle = load == BUSY && ph_count_running(worker) == 0;
    if (!has_become_idle)
        ph_threads_wait(&worker->threads, seconds);
    ph_threads_unlock(&worker->threads);
}

static void pause_pulling(puller *p, workload load)
{
    double pause = p->pause;
    p->pause = fmin(4 * pause, LONGEST_IDLE_PAUSE);
    if (load <= FULL) {
        p->pause = SHORTEST_PAUSE;
        wait_for_change(p->worker, load, SHORTEST_PAUSE);
    } else if (!p->wake_ups) {
        wait_for_change(p->worker, load, fmin(pause, LONGEST_BUSY_PAUSE));
    } else if (wait_for_wake_up(
                   p, fmin(pause, ph_heartbeat_interval(p->worker->broker.settings->ack_wait)))) {
        /* A wake-up can arrive before its work item, so an empty pull is soon repeated. */
        p->pause = SHORTEST_PAUSE;
    }
}

void *ph_run_puller(void *context)
{
    ph_worker *worker = context;
    puller p = {.worker = worker, .pause = SHORTEST_PAUSE};
    while (!worker->is_draining) {
        workload load = find_workload(worker);
        set_idle(&p, load == IDLE);
        bool may_pull = load == IDLE || (load == BUSY && !is_another_idle(&worker->broker));
        ph_delivery delivery;
        if (load == FULL ? pull_for_deadline(&delivery, &p) : may_pull && pull(&delivery, &p)) {
            set_idle(&p, false);
            ph_handle_delivery(worker, delivery);
            p.pause = SHORTEST_PAUSE;
        } else {
            hand_over_waiting_task(&p);
            pause_pulling(&p, load);
        }
    }
    set_idle(&p, false);
    ph_threads_lock(&worker->threads);
    worker->is_pulling = false;
    ph_threads_unlock_and_notify(&worker->threads);
    return NULL;
}
