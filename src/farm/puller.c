/* Decides when a worker pulls a task, and from which queue. */
#include "farm/worker.h"

#include "base/clock.h"
#include "base/integer.h"

enum {
    MOST_SKIPS = 8, /* A priority that was passed over so many times goes first. */
    MOST_UNREPORTED = 8,
};

/* Seconds. */
static const double FETCH_WAIT = 0.05;
static const double HEAD_START_FOR_IDLE_WORKERS = 0.02;
static const double BUSY_POLL = 0.005; /* The engine does not signal when it has room. */
static const double QUEUE_LIFETIME = 3600;

/* With the lock held: the lowest priority that the worker may take now, or PH_PRIORITY_COUNT. A job
 * with a deadline is high or urgent. A full worker takes one if that is above all that it is
 * running, so it holds at most two extra. */
static unsigned find_lowest_priority(ph_worker *worker, bool *is_full)
{
    unsigned highest = PH_NORMAL, unreported = 0;
    bool has_new_failure = false; /* It may turn out to be a reason to take no more. */
    for (const ph_worker_task *task = worker->tasks; task; task = task->next) {
        unreported += task->has_finished;
        has_new_failure |= task->has_finished && task->status != PH_OK;
        highest = (unsigned)ph_max(highest, task->has_finished ? PH_LOW : task->item.priority);
    }
    worker->must_empty &= worker->tasks != NULL;
    *is_full = worker->must_empty || !ph_engine_has_room(worker->host->engine);
    if (*worker->problem.message || has_new_failure || unreported >= MOST_UNREPORTED)
        return PH_PRIORITY_COUNT;
    return *is_full ? highest + 1 : PH_LOW;
}

static unsigned rank(const ph_queue *queue, const unsigned *skips)
{
    return queue->item.priority +
           (skips[queue->item.priority] >= MOST_SKIPS ? PH_PRIORITY_COUNT : 0);
}

static bool may_take(ph_worker *worker, const ph_queue *queue)
{
    bool is_full;
    return queue->item.priority >= find_lowest_priority(worker, &is_full) &&
           !(is_full && queue->lacks_deadline) && !worker->is_draining;
}

/* With the lock held. Queues of one rank take turns. A queue that the worker has refused is checked
 * even if it has no room, so that the fronts learn of a recovery. A busy worker leaves new work to
 * idle ones for a moment, and takes nothing of a lower rank meanwhile. */
static ph_queue *choose_queue(ph_worker *worker, const unsigned *skips)
{
    const double now = ph_monotonic_seconds();
    ph_queue *best = NULL;
    for (ph_queue *queue = worker->queues; queue; queue = queue->next) {
        if (!queue->has_work || now < queue->retry_at)
            continue;
        const bool is_better =
            !best || rank(queue, skips) > rank(best, skips) ||
            (rank(queue, skips) == rank(best, skips) && queue->pulled_at < best->pulled_at);
        if (is_better && (queue->standing != PH_ABLE || may_take(worker, queue)))
            best = queue;
    }
    const double head_start = worker->tasks ? HEAD_START_FOR_IDLE_WORKERS : 0;
    return best && now >= best->has_work_since + head_start ? best : NULL;
}

/* With the lock held. Only a priority that has work waiting counts as passed over. */
static void count_skips(unsigned *skips, const ph_worker *worker, ph_priority taken)
{
    bool is_waiting[PH_PRIORITY_COUNT] = {0};
    for (const ph_queue *queue = worker->queues; queue; queue = queue->next)
        is_waiting[queue->item.priority] |= queue->has_work;
    for (unsigned lower = 0; lower < taken; lower++)
        skips[lower] = is_waiting[lower] ? skips[lower] + 1 : 0;
}

/* The queue is taken to be empty unless the delivery, or an announcement meanwhile, says not. */
static void pull(ph_worker *worker, ph_queue *queue, unsigned *skips)
{
    ph_threads_lock(&worker->threads);
    const ph_priority priority = queue->item.priority;
    const bool pulls = may_take(worker, queue);
    queue->has_work &= !pulls || queue->is_mixed || queue->standing == PH_SICK;
    queue->retry_at =
        queue->has_work ? ph_monotonic_seconds() + ph_heartbeat_interval(worker->ack_wait) : 0;
    ph_threads_unlock(&worker->threads);
    natsMsg *message = pulls ? ph_stream_fetch(&queue->subscription, &worker->broker,
                                               PH_WORK_STREAM, queue->name, FETCH_WAIT)
                             : NULL;
    skips[priority] = 0;
    jsMsgMetaData *about = NULL;
    if (!message || natsMsg_GetMetaData(&about, message) != NATS_OK) {
        natsMsg_Destroy(message);
        return;
    }
    ph_threads_lock(&worker->threads);
    count_skips(skips, worker, priority);
    queue->has_work |= about->NumPending > 0;
    queue->retry_at = 0;
    ph_threads_unlock(&worker->threads);
    ph_handle_delivery(worker, queue, message, about->NumDelivered > 1);
    jsMsgMetaData_Destroy(about);
}

void *ph_run_puller(void *context)
{
    ph_worker *worker = context;
    unsigned skips[PH_PRIORITY_COUNT] = {0};
    for (double check_at = 0; !worker->is_draining;) {
        const double now = ph_monotonic_seconds();
        if (now >= check_at)
            ph_check_worker(worker);
        ph_threads_lock(&worker->threads);
        if (now >= check_at) {
            check_at = now + ph_heartbeat_interval(worker->ack_wait);
            ph_forget_queues(worker, now - QUEUE_LIFETIME);
        }
        ph_queue *queue = choose_queue(worker, skips);
        if (!queue && !worker->is_draining)
            ph_threads_wait(&worker->threads, worker->tasks ? BUSY_POLL : check_at - now);
        ph_threads_unlock(&worker->threads);
        if (queue && ph_check_queue(worker, queue))
            pull(worker, queue, skips);
    }
    ph_threads_lock(&worker->threads);
    worker->is_pulling = false;
    ph_threads_unlock_and_notify(&worker->threads);
    return NULL;
}
