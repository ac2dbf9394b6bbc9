/* The messages that a worker sends about a task, to JetStream and to the task's front. */
#include "farm/worker.h"

#include "base/log.h"
#include "jobs/record.h"

#include <stdlib.h>

/* Milliseconds. The short delay lets this worker get past a task that it must leave to others. */
enum { LONGEST_WAIT_FOR_ANSWER = 2000, REDELIVERY_DELAY = 10, MIXED_REDELIVERY_DELAY = 1000 };

ph_answer ph_task_ask(const ph_worker_task *task, ph_note_kind kind, ph_answer otherwise)
{
    ph_worker *worker = task->worker;
    const ph_broker *broker = &worker->broker;
    ph_note note = {.kind = kind, .blames_key = ph_fault_of(task->status) == PH_KEY_FAULT};
    ph_copy_token(note.worker, worker->id);
    note.is_proven = task->is_proven;
    if (kind == PH_NOTE_FAULT || kind == PH_NOTE_LOST)
        ph_error_set(&note.cause, "worker %s: %s", worker->name.text, task->failure.message);
    char *text = ph_encode_note(&note);
    natsMsg *reply = NULL;
    if (text && ph_broker_is_up(broker))
        natsConnection_RequestString(&reply, broker->connection,
                                     ph_task_subject(broker->farm, "note", &task->address).text,
                                     text, LONGEST_WAIT_FOR_ANSWER);
    ph_answer answer;
    ph_error ignored;
    const bool is_answered =
        reply && ph_decode_answer(&answer, ph_message_text(reply), &ignored) == PH_OK;
    natsMsg_Destroy(reply);
    free(text);
    return is_answered ? answer : otherwise;
}

/* The heartbeat comes first, so that the front knows that the task is free when another worker
 * claims it. The lock is held throughout, because the message needs its queue's subscription. */
void ph_task_settle(ph_worker_task *task, bool is_done)
{
    ph_worker *worker = task->worker;
    const ph_broker *broker = &worker->broker;
    const ph_queue *queue = task->queue;
    ph_threads_lock(&worker->threads);
    ph_worker_task **place = &worker->tasks;
    while (*place != task)
        place = &(*place)->next;
    *place = task->next;
    if (task->is_claimed)
        ph_send_heartbeat(worker);
    if (is_done || task->is_dropped) {
        natsMsg_Ack(task->message, NULL);
    } else {
        natsMsg_NakWithDelay(task->message,
                             queue->is_mixed ? MIXED_REDELIVERY_DELAY : REDELIVERY_DELAY, NULL);
        if (task->is_claimed && !queue->is_mixed)
            ph_broker_send(broker, ph_name("%s.queued.%s", broker->farm, queue->name).text,
                           ph_encode_work_item(&task->item));
    }
    ph_threads_unlock_and_notify(&worker->threads);
    natsMsg_Destroy(task->message);
    ph_results_free(task->results, task->item.partitions);
    free(task);
}

void ph_task_hand_back(ph_worker_task *task, ph_note_kind kind)
{
    ph_log_at(PH_LOG_WARNING, "handing back job %.*s: %s", PH_SHOWN_ID_LENGTH, task->address.job,
              task->failure.message);
    if (kind != PH_NOTE_LOST)
        ph_count_fault(task, &task->failure);
    if (kind == PH_NOTE_SKIP)
        ph_check_worker(task->worker);
    ph_task_settle(task, ph_task_ask(task, kind, PH_ANSWER_WAIT) == PH_ANSWER_DROP);
}

void ph_task_cancel(ph_worker_task *task)
{
    task->is_abandoned = true;
    if (task->ticket)
        ph_engine_cancel(task->worker->host->engine, task->ticket);
}
