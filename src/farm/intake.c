/* From a delivery to the engine: check that this worker can prove it, claim it from the front,
 * fetch its input, and submit it. */
#include "farm/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/temporary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double RETRY_WAIT = 0.1; /* Seconds. */

/* As ph_payload_fetch, but it retries for as long as the broker is unreachable. */
static ph_status fetch_input(int descriptor, ph_worker_task *task, ph_error *error)
{
    ph_payload_transfer transfer = {&task->worker->broker, &task->address, &task->is_abandoned};
    for (;;) {
        ph_status status = ph_payload_fetch(descriptor, transfer, &task->item.input, error);
        if (status != PH_UNREACHABLE)
            return status;
        ph_threads_sleep(&task->worker->threads, RETRY_WAIT);
    }
}

static void on_phase(void *user, const char *name, bool is_starting)
{
    (void)name, (void)is_starting;
    ((ph_worker_task *)user)->has_started_work = true;
}

static void add_times(ph_worker_task *task, const ph_times *times)
{
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        task->times.in[stage] += times->in[stage];
}

static void on_proved(void *user, unsigned partition, const ph_result *result,
                      const ph_times *times)
{
    ph_worker_task *task = user;
    ph_error error;
    ph_result copy;
    const ph_status status = ph_result_copy(&copy, result, &error);
    ph_threads_lock(&task->worker->threads);
    task->results[partition - task->address.partition] = copy;
    add_times(task, times);
    if (status != PH_OK) {
        task->status = status;
        task->failure = error;
    }
    ph_threads_unlock_and_notify(&task->worker->threads);
}

static void on_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    ph_worker_task *task = user;
    ph_threads *threads = &task->worker->threads;
    ph_threads_lock(threads);
    add_times(task, times);
    if (status != PH_OK) {
        task->status = status;
        ph_error_set(&task->failure, "%s", message);
    }
    task->has_finished = true;
    ph_threads_unlock_and_notify(threads);
}

/* If this succeeds, the caller may no longer use the task. */
static ph_status submit(ph_worker_task *task, ph_key *key, int input, ph_error *error)
{
    ph_worker *worker = task->worker;
    task->results = calloc(task->item.partitions, sizeof *task->results);
    if (!task->results)
        return ph_fail_memory(error);
    ph_submission submission = {.name = task->address.job,
                                .key = key,
                                .priority = task->item.priority,
                                .partitions = {task->address.partition, task->item.partitions},
                                .key_digest = task->item.key_digest,
                                .watcher = {.phase = on_phase, .user = task},
                                .proved = on_proved,
                                .finished = on_finished,
                                .user = task};
    PH_TRY(
        ph_host_parse(&submission.statement, worker->host, task->item.circuit, key, input, error));
    ph_ticket ticket;
    const ph_status status = ph_engine_submit(worker->host->engine, &ticket, &submission, error);
    ph_statement_release(submission.statement);
    PH_TRY(status);
    ph_threads_lock(&worker->threads);
    task->ticket = ticket;
    if (task->is_abandoned)
        ph_task_cancel(task);
    ph_threads_unlock_and_notify(&worker->threads);
    return PH_OK;
}

static void start_proving(ph_worker_task *task, ph_key *key)
{
    ph_error error;
    int input = -1;
    ph_status fetched = ph_open_temporary(&input, &error);
    if (fetched == PH_OK)
        fetched = fetch_input(input, task, &error);
    const ph_status status = fetched == PH_OK ? submit(task, key, input, &error) : fetched;
    if (input >= 0)
        close(input);
    if (status == PH_OK)
        return;
    task->status = status;
    task->failure = error;
    if (fetched == PH_CANCELLED)
        ph_task_settle(task, false);
    else
        ph_task_hand_back(task, fetched == PH_OK          ? PH_NOTE_FAULT
                                : fetched == PH_BAD_INPUT ? PH_NOTE_LOST
                                                          : PH_NOTE_SKIP);
}

/* Tells the fronts about the task before it can crash this worker. A task that must be alone goes
 * back if there are others, unless it has a deadline. */
static bool enter_pipeline(ph_worker_task *task, const ph_key *key, bool must_be_alone)
{
    ph_worker *worker = task->worker;
    ph_queue *queue = task->queue;
    ph_threads_lock(&worker->threads);
    worker->must_empty |= must_be_alone;
    task->is_claimed =
        !must_be_alone || !task->next || ph_key_describe(key)->scheme->deadline != PH_NO_DEADLINE;
    task->is_proven = queue->is_proven && ph_key_has_proved(key);
    worker->ack_wait = task->item.ack_wait;
    if (task->is_claimed) {
        queue->pulled_at = task->received_at;
        ph_send_heartbeat(worker);
    }
    ph_threads_unlock(&worker->threads);
    return task->is_claimed;
}

/* If no front answers, a first delivery goes ahead. A redelivery waits, because the task may have
 * crashed its last worker, and only a front would count that. */
static void claim_and_start(ph_worker_task *task, ph_key *key, bool is_redelivery)
{
    ph_worker *worker = task->worker;
    const ph_answer answer =
        ph_task_ask(task, PH_NOTE_CLAIM, is_redelivery ? PH_ANSWER_WAIT : PH_ANSWER_GO);
    if (answer == PH_ANSWER_PAUSE)
        ph_count_fault(task, &(ph_error){"a front has had a wrong answer from this worker"});
    /* A delivery does not say whether other redeliveries are waiting. */
    ph_threads_lock(&worker->threads);
    task->queue->has_work |= is_redelivery && answer != PH_ANSWER_WAIT;
    ph_threads_unlock(&worker->threads);
    if (answer <= PH_ANSWER_ALONE && enter_pipeline(task, key, answer == PH_ANSWER_ALONE))
        start_proving(task, key);
    else
        ph_task_settle(task, answer == PH_ANSWER_DROP);
}

void ph_handle_delivery(ph_worker *worker, ph_queue *queue, natsMsg *message, bool is_redelivery)
{
    ph_worker_task *task = malloc(sizeof *task);
    if (!task) { /* JetStream will deliver it again. */
        natsMsg_Destroy(message);
        return;
    }
    *task = (ph_worker_task){.worker = worker,
                             .queue = queue,
                             .message = message,
                             .received_at = ph_monotonic_seconds()};
    const bool has_address = ph_read_address(&task->address, natsMsg_GetSubject(message));
    task->status = ph_decode_work_item(&task->item, ph_message_text(message), &task->failure);
    ph_threads_lock(&worker->threads);
    task->next = worker->tasks;
    worker->tasks = task;
    ph_threads_unlock(&worker->threads);
    ph_key *key = NULL;
    if (!has_address) {
        ph_log_at(PH_LOG_WARNING,
                  "dropping a message from the work queue: its subject names no partition");
        ph_task_settle(task, true);
    } else if (task->status != PH_OK) {
        ph_task_hand_back(task, PH_NOTE_FAULT);
    } else if (ph_find_item_key(&key, worker, &task->item, &task->status, &task->failure) !=
               PH_ABLE) {
        ph_task_settle(task, false);
    } else {
        claim_and_start(task, key, is_redelivery);
    }
    ph_key_release(key);
}
