/* The queues that a worker knows of, and whether it is fit to take from each. */
#include "farm/worker.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/log.h"
#include "base/temporary.h"

#include <stdlib.h>

enum { MOST_DOUBLINGS = 4, PROBE_BYTES = 64 << 10 };

/* With the lock held. Returns null if memory ran out. */
static ph_queue *expect_work(ph_worker *worker, const char *name)
{
    ph_queue *queue = worker->queues;
    while (queue && strcmp(queue->name, name) != 0)
        queue = queue->next;
    if (!queue && !worker->is_draining && ph_is_token(name) && (queue = calloc(1, sizeof *queue))) {
        ph_copy_token(queue->name, name);
        queue->next = worker->queues;
        worker->queues = queue;
    }
    if (!queue)
        return NULL;
    queue->announced_at = ph_monotonic_seconds();
    queue->has_work_since = queue->has_work ? queue->has_work_since : queue->announced_at;
    queue->has_work = true;
    return queue;
}

void ph_expect_mixed_work(ph_worker *worker)
{
    for (ph_priority priority = 0; priority < PH_PRIORITY_COUNT; priority++) {
        ph_queue *queue = expect_work(worker, PH_PRIORITY_NAMES[priority]);
        if (queue) {
            queue->is_mixed = true;
            queue->item.priority = priority;
        }
    }
}

/* A front of the first release sends an empty message on FARM.bell instead. */
void ph_on_announcement(void *context, const natsMsg *message)
{
    ph_worker *worker = context;
    ph_work_item item;
    ph_error ignored;
    const ph_text text = ph_message_text(message);
    const bool is_read = ph_decode_work_item(&item, text, &ignored) == PH_OK;
    ph_threads_lock(&worker->threads);
    ph_queue *queue =
        is_read ? expect_work(worker, strrchr(natsMsg_GetSubject(message), '.') + 1) : NULL;
    if (queue) {
        queue->item = item;
        worker->ack_wait = item.ack_wait;
    } else if (text.size == 0) {
        ph_expect_mixed_work(worker);
    }
    ph_threads_unlock_and_notify(&worker->threads);
}

void ph_forget_queues(ph_worker *worker, double since)
{
    for (ph_queue **place = &worker->queues, *queue; (queue = *place);) {
        bool is_in_use = queue->announced_at >= since || (queue->has_work && isfinite(since));
        for (const ph_worker_task *task = worker->tasks; task; task = task->next)
            is_in_use |= task->queue == queue;
        if (is_in_use) {
            place = &queue->next;
            continue;
        }
        *place = queue->next;
        natsSubscription_Destroy(queue->subscription);
        free(queue);
    }
}

static ph_status check_key(ph_key *key, const ph_worker *worker, const ph_work_item *item,
                           ph_error *error)
{
    const char *fingerprint = ph_key_describe(key)->fingerprint;
    if (strcmp(fingerprint, item->fingerprint) != 0)
        return ph_fail(error, PH_NOT_FOUND,
                       "the worker's key for %s has the fingerprint %s, and the front's %s. Copy "
                       "one file to both.",
                       item->circuit, fingerprint, item->fingerprint);
    PH_TRY(ph_key_check_history(key, &(ph_key_digest){""}, error));
    /* The item stands for its whole queue, so the size of its own input is left out. */
    const ph_key_stem stem = ph_keyring_stem(worker->host->keys, item->circuit);
    const ph_statement_summary summary = {item->kind, 0, stem.text, NULL};
    /* The engine proves partitions that share work one at a time. */
    const unsigned together = ph_key_describe(key)->scheme->share ? 1 : item->partitions;
    return ph_engine_check_fit(key, &summary, together, error);
}

ph_standing ph_find_item_key(ph_key **key, const ph_worker *worker, const ph_work_item *item,
                             ph_status *status, ph_error *error)
{
    *key = NULL;
    *status = ph_keyring_find(worker->host->keys, key, item->circuit, error);
    if (*status == PH_OK)
        *status = check_key(*key, worker, item, error);
    if (*status == PH_OK)
        return PH_ABLE;
    ph_key_release(*key);
    *key = NULL;
    const bool is_lacking =
        *status == PH_NOT_FOUND || *status == PH_OVER_BUDGET || *status == PH_GENERATOR_ERROR;
    *status = *status == PH_NOT_FOUND ? PH_BAD_KEY : *status;
    return is_lacking ? PH_LACKING : *status == PH_NO_SPACE ? PH_PAUSED : PH_SICK;
}

/* With the lock held. */
static void set_standing(ph_worker *worker, ph_queue *queue, ph_standing standing,
                         const ph_error *cause)
{
    if (standing != PH_ABLE)
        queue->cause = *cause;
    if (standing == queue->standing)
        return;
    if (standing != PH_ABLE)
        ph_log_at(PH_LOG_WARNING, "taking no work for %s: %s", queue->item.circuit, cause->message);
    else if (queue->standing != PH_PAUSED)
        ph_log("taking work for %s again", queue->item.circuit);
    queue->standing = standing;
    ph_send_heartbeat(worker);
}

/* Nothing announces a redelivery in a mixed queue, so it is polled for as long as it has items. */
static bool check_mixed_queue(ph_worker *worker, ph_queue *queue)
{
    bool has_items = false;
    const bool is_read = ph_queue_has_items(&has_items, &worker->broker, queue->name);
    ph_threads_lock(&worker->threads);
    queue->has_work = has_items || !is_read;
    queue->retry_at =
        is_read ? 0 : ph_monotonic_seconds() + ph_heartbeat_interval(worker->ack_wait);
    ph_threads_unlock(&worker->threads);
    return has_items;
}

bool ph_check_queue(ph_worker *worker, ph_queue *queue)
{
    ph_threads_lock(&worker->threads);
    const ph_work_item item = queue->item;
    const bool has_failed = queue->faults > 0, is_mixed = queue->is_mixed;
    ph_threads_unlock(&worker->threads);
    if (is_mixed)
        return check_mixed_queue(worker, queue);

    ph_key *key;
    ph_status status;
    ph_error cause;
    ph_standing standing = ph_find_item_key(&key, worker, &item, &status, &cause);
    const bool lacks_deadline = key && ph_key_describe(key)->scheme->deadline == PH_NO_DEADLINE;
    /* If a proof has failed and the two digests differ, the damaged copy may be the front's. So
     * this worker still tries when no other does, and a valid proof clears it. */
    const bool differs =
        key && has_failed && ph_key_check_history(key, &item.key_digest, &cause) != PH_OK;
    ph_key_release(key);

    const double now = ph_monotonic_seconds();
    ph_threads_lock(&worker->threads);
    const bool may_pull =
        standing == PH_ABLE && now >= queue->paused_until && (!differs || item.is_unserved);
    if (standing == PH_ABLE && !differs && !may_pull)
        cause = queue->cause;
    if (standing == PH_ABLE)
        standing = differs ? PH_SICK : may_pull ? PH_ABLE : PH_PAUSED;
    queue->lacks_deadline = lacks_deadline;
    queue->blames_key = ph_fault_of(status) == PH_KEY_FAULT;
    queue->has_work &= standing != PH_LACKING;
    queue->retry_at = may_pull ? 0 : now + ph_heartbeat_interval(worker->ack_wait);
    set_standing(worker, queue, standing, &cause);
    ph_threads_unlock(&worker->threads);
    return may_pull;
}

/* With the lock held. */
static bool is_sick_for(const ph_worker *worker, const char *circuit)
{
    const ph_queue *queue = worker->queues;
    while (queue &&
           (queue->standing != PH_SICK || (circuit && strcmp(queue->item.circuit, circuit) != 0)))
        queue = queue->next;
    return queue != NULL;
}

void ph_check_worker(ph_worker *worker)
{
    ph_error problem = {0};
    ph_check_temporary_room(PROBE_BYTES, &problem);
    ph_threads_lock(&worker->threads);
    const bool is_in_doubt = !worker->has_sound_key || is_sick_for(worker, NULL);
    ph_threads_unlock(&worker->threads);
    json_t *keys = is_in_doubt ? ph_keyring_list(worker->host->keys) : NULL;

    ph_threads_lock(&worker->threads);
    worker->has_sound_key = !is_in_doubt;
    for (size_t i = 0; i < json_array_size(keys); i++)
        worker->has_sound_key |= !is_sick_for(
            worker, json_string_value(json_object_get(json_array_get(keys, i), "name")));
    if (strcmp(problem.message, worker->problem.message) != 0)
        ph_log_at(*problem.message ? PH_LOG_WARNING : PH_LOG_INFO, "taking %s%s",
                  *problem.message ? "no work: " : "work again", problem.message);
    worker->problem = problem;
    ph_threads_unlock(&worker->threads);
    json_decref(keys);
}

/* One fault may be the job's own, so the first does not pause the queue. That is not so for a GPU,
 * which also takes longer to recover. */
void ph_count_fault(ph_worker_task *task, const ph_error *cause)
{
    ph_worker *worker = task->worker;
    ph_queue *queue = task->queue;
    const bool is_device = task->status == PH_DEVICE_ERROR;
    ph_threads_lock(&worker->threads);
    const unsigned pauses = queue->faults++ + is_device;
    const double shortest = is_device ? worker->ack_wait : ph_heartbeat_interval(worker->ack_wait);
    queue->is_proven = false;
    queue->has_work = true;
    if (pauses > 0 && !queue->is_mixed) {
        queue->paused_until =
            ph_monotonic_seconds() + ldexp(shortest, (int)ph_min(pauses - 1, MOST_DOUBLINGS));
        if (queue->standing == PH_ABLE)
            set_standing(worker, queue, PH_PAUSED, cause);
    }
    ph_threads_unlock(&worker->threads);
}
