/* The messages that a worker sends about a task, to JetStream and to the task's front. */
#include "farm/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "jobs/record.h"

#include <math.h>
#include <stdlib.h>

static const double LONGEST_WAIT_FOR_ANSWER = 2; /* Seconds. */

static const char *reply_subject(const ph_worker_task *task)
{
    return natsMsg_GetReply(task->delivery.message);
}

static ph_note make_note(const ph_worker_task *task, ph_note_kind kind)
{
    ph_note note = {.kind = kind};
    ph_copy_token(note.attempt, task->attempt);
    return note;
}

void ph_send_note(const ph_broker *broker, const ph_address *address, const ph_note *note)
{
    char *text = ph_encode_note(note);
    ph_broker_send(broker, ph_task_subject(broker->farm, "note", address).text, text);
    free(text);
}

ph_worker_task *ph_task_create(ph_worker *worker, ph_delivery delivery, const ph_address *address)
{
    ph_worker_task *task = malloc(sizeof *task);
    if (!task)
        return NULL;
    *task = (ph_worker_task){.worker = worker,
                             .delivery = delivery,
                             .address = *address,
                             .received_at = ph_monotonic_seconds(),
                             .heartbeat_interval =
                                 ph_heartbeat_interval(worker->broker.settings->ack_wait)};
    ph_random_token(task->attempt);
    ph_threads_lock(&worker->threads);
    task->next = worker->tasks;
    worker->tasks = task;
    ph_threads_unlock(&worker->threads);
    return task;
}

void ph_task_heartbeat(ph_worker_task *task)
{
    const ph_broker *broker = &task->worker->broker;
    task->next_heartbeat_at = ph_monotonic_seconds() + task->heartbeat_interval;
    ph_report_progress(broker, reply_subject(task));
    if (!task->is_claimed)
        return;
    ph_note note = make_note(task, PH_NOTE_HOLD);
    note.is_alone = task->is_alone;
    ph_send_note(broker, &task->address, &note);
}

bool ph_task_ask(ph_answer *answer, const ph_worker_task *task, ph_note note)
{
    const ph_broker *broker = &task->worker->broker;
    ph_copy_token(note.attempt, task->attempt);
    char *text = ph_encode_note(&note);
    natsMsg *reply =
        ph_broker_request(broker, ph_task_subject(broker->farm, "note", &task->address).text, text,
                          LONGEST_WAIT_FOR_ANSWER);
    ph_error ignored;
    bool is_answered = reply && ph_decode_answer(answer, ph_message_text(reply), &ignored) == PH_OK;
    natsMsg_Destroy(reply);
    free(text);
    return is_answered;
}

/* This stops the task's heartbeats, and must come before its last note. A heartbeat after that note
 * would look like a new attempt to the front, which would later count it as a crash. */
static void unlist(ph_worker_task *task)
{
    ph_worker *worker = task->worker;
    ph_threads_lock(&worker->threads);
    ph_worker_task **place = &worker->tasks;
    while (*place != task)
        place = &(*place)->next;
    *place = task->next;
    ph_threads_unlock_and_notify(&worker->threads);
}

static void send_release(ph_worker_task *task)
{
    unlist(task);
    ph_note note = make_note(task, PH_NOTE_RELEASE);
    ph_send_note(&task->worker->broker, &task->address, &note);
}

static void free_task(ph_worker_task *task)
{
    natsMsg_Destroy(task->delivery.message);
    ph_results_free(task->results, task->item.partitions);
    free(task);
}

void ph_task_finish(ph_worker_task *task)
{
    send_release(task);
    ph_acknowledge(&task->worker->broker, reply_subject(task));
    free_task(task);
}

void ph_task_release(ph_worker_task *task, double delay)
{
    send_release(task);
    ph_request_redelivery(&task->worker->broker, reply_subject(task), delay);
    if (delay == 0)
        ph_wake_workers(&task->worker->broker);
    free_task(task);
}

void ph_task_abandon(ph_worker_task *task)
{
    ph_threads_lock(&task->worker->threads);
    bool is_stopped_by_front = task->is_stopped_by_front;
    ph_threads_unlock(&task->worker->threads);
    if (is_stopped_by_front)
        ph_task_finish(task);
    else
        ph_task_release(task, 0);
}

/* Any worker that could prove the task tells the front so, and polls for its redelivery. */
static void offer_to_others(const ph_worker_task *task)
{
    ph_worker *worker = task->worker;
    ph_threads_lock(&worker->threads);
    worker->declining_until = ph_monotonic_seconds() + 2 * PH_LONGEST_REDELIVERY_DELAY;
    ph_threads_unlock(&worker->threads);
    natsMsg *item = task->delivery.message;
    natsConnection_Publish(worker->broker.connection,
                           ph_task_subject(worker->broker.farm, "declined", &task->address).text,
                           natsMsg_GetData(item), natsMsg_GetDataLength(item));
}

void ph_task_hand_back(ph_worker_task *task, ph_note_kind kind, ph_status status,
                       const ph_error *cause)
{
    const ph_broker *broker = &task->worker->broker;
    unlist(task);
    ph_answer answer;
    const ph_note note = {
        .kind = kind, .cause = *cause, .blames_key = ph_fault_of(status) == PH_KEY_FAULT};
    if (ph_task_ask(&answer, task, note) && answer == PH_ANSWER_DROP) {
        ph_acknowledge(broker, reply_subject(task));
        free_task(task);
        return;
    }
    /* A task may be declined many times while it waits for another worker. That is logged once. */
    if (kind == PH_NOTE_FAULT || task->ticket || !task->delivery.is_redelivery)
        ph_log("handing back job %.*s: %s", PH_SHOWN_ID_LENGTH, task->address.job, cause->message);
    if (kind == PH_NOTE_DECLINE)
        offer_to_others(task);
    ph_request_redelivery(broker, reply_subject(task),
                          fmin(task->heartbeat_interval, PH_LONGEST_REDELIVERY_DELAY));
    free_task(task);
}

void ph_task_cancel(ph_worker_task *task)
{
    task->is_abandoned = true;
    if (task->ticket)
        ph_engine_cancel(task->worker->host->engine, task->ticket);
}

unsigned ph_count_running(const ph_worker *worker)
{
    unsigned count = 0;
    for (const ph_worker_task *task = worker->tasks; task; task = task->next)
        count += !task->has_finished;
    return count;
}
