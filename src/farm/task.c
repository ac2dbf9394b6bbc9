/* A task's dealings with JetStream and with its front. */
#include "farm/worker.h"

#include "base/timeline.h"
#include "jobs/recorder.h"

#include <math.h>
#include <stdlib.h>

static const double LONGEST_WAIT_FOR_ANSWER = 2; /* Seconds. */

static const char *reply_subject(const ph_farm_task *task)
{
    return natsMsg_GetReply(task->delivery.message);
}

static ph_note make_note(const ph_farm_task *task, ph_note_kind kind)
{
    ph_note note = {.kind = kind};
    ph_copy_token(note.attempt, task->attempt);
    return note;
}

void ph_send_note(const ph_link *link, const ph_address *address, const ph_note *note)
{
    char *text = ph_encode_note(note);
    ph_link_send(link, ph_addressed(link->farm, "note", address).text, text);
    free(text);
}

ph_farm_task *ph_task_create(ph_worker *worker, ph_delivery delivery, const ph_address *address)
{
    ph_farm_task *task = malloc(sizeof *task);
    if (!task)
        return NULL;
    *task = (ph_farm_task){.worker = worker,
                           .delivery = delivery,
                           .address = *address,
                           .received_at = ph_monotonic_seconds(),
                           .pulse_interval = ph_pulse_interval(worker->link.settings->ack_wait)};
    ph_draw_token(task->attempt);
    ph_crew_lock(&worker->crew);
    task->next = worker->tasks;
    worker->tasks = task;
    ph_crew_unlock(&worker->crew);
    return task;
}

void ph_task_pulse(ph_farm_task *task)
{
    const ph_link *link = &task->worker->link;
    task->pulse_at = ph_monotonic_seconds() + task->pulse_interval;
    ph_report_progress(link, reply_subject(task));
    if (!task->is_claimed)
        return;
    ph_note note = make_note(task, PH_NOTE_HOLD);
    note.is_alone = task->is_alone;
    ph_send_note(link, &task->address, &note);
}

bool ph_task_ask(ph_answer *answer, const ph_farm_task *task, ph_note_kind kind,
                 const ph_error *cause)
{
    const ph_link *link = &task->worker->link;
    ph_note note = make_note(task, kind);
    if (cause)
        note.cause = *cause;
    char *text = ph_encode_note(&note);
    natsMsg *reply = ph_link_ask(link, ph_addressed(link->farm, "note", &task->address).text, text,
                                 LONGEST_WAIT_FOR_ANSWER);
    ph_error ignored;
    bool is_answered = reply && ph_decode_answer(answer, ph_message_text(reply), &ignored) == PH_OK;
    natsMsg_Destroy(reply);
    free(text);
    return is_answered;
}

/* Before the last note: a pulse after that would make the front wait for us, and count a death. */
static void unlist(ph_farm_task *task)
{
    ph_worker *worker = task->worker;
    ph_crew_lock(&worker->crew);
    ph_farm_task **place = &worker->tasks;
    while (*place != task)
        place = &(*place)->next;
    *place = task->next;
    ph_crew_announce(&worker->crew);
}

static void let_go(ph_farm_task *task)
{
    unlist(task);
    ph_note note = make_note(task, PH_NOTE_RELEASE);
    ph_send_note(&task->worker->link, &task->address, &note);
}

static void free_task(ph_farm_task *task)
{
    natsMsg_Destroy(task->delivery.message);
    ph_proved_free(&task->report.proved);
    free(task);
}

void ph_task_finish(ph_farm_task *task)
{
    let_go(task);
    ph_acknowledge(&task->worker->link, reply_subject(task));
    free_task(task);
}

void ph_task_release(ph_farm_task *task, double delay)
{
    let_go(task);
    ph_hand_back(&task->worker->link, reply_subject(task), delay);
    if (delay == 0)
        ph_ring_for_workers(&task->worker->link);
    free_task(task);
}

void ph_task_give_up(ph_farm_task *task)
{
    ph_crew_lock(&task->worker->crew);
    bool is_unwanted = task->is_unwanted;
    ph_crew_unlock(&task->worker->crew);
    if (is_unwanted)
        ph_task_finish(task);
    else
        ph_task_release(task, 0);
}

/* Workers that could prove it tell the front so, and watch for its return. */
static void offer_to_others(const ph_farm_task *task)
{
    ph_worker *worker = task->worker;
    ph_crew_lock(&worker->crew);
    worker->picky_until = ph_monotonic_seconds() + 2 * PH_LONGEST_DECLINE;
    ph_crew_unlock(&worker->crew);
    natsMsg *reference = task->delivery.message;
    natsConnection_Publish(worker->link.connection,
                           ph_addressed(worker->link.farm, "declined", &task->address).text,
                           natsMsg_GetData(reference), natsMsg_GetDataLength(reference));
}

void ph_task_refuse(ph_farm_task *task, ph_note_kind kind, const ph_error *cause)
{
    const ph_link *link = &task->worker->link;
    unlist(task);
    ph_answer answer;
    if (ph_task_ask(&answer, task, kind, cause) && answer == PH_ANSWER_DROP) {
        ph_acknowledge(link, reply_subject(task));
        free_task(task);
        return;
    }
    if (kind == PH_NOTE_FAULT || !task->delivery.is_repeat)
        ph_log("handing back job %.*s: %s", PH_SHOWN_ID_LENGTH, task->address.job, cause->message);
    if (kind == PH_NOTE_DECLINE)
        offer_to_others(task);
    ph_hand_back(link, reply_subject(task), fmin(task->pulse_interval, PH_LONGEST_DECLINE));
    free_task(task);
}

/* The engine may call back from within ph_engine_cancel, so the lock cannot be held across it. */
void ph_cancel_abandoned(ph_worker *worker)
{
    for (;;) {
        ph_crew_lock(&worker->crew);
        ph_farm_task *task = worker->tasks;
        while (task && (!task->is_abandoned || !task->ticket || task->is_cancelled))
            task = task->next;
        ph_ticket ticket = task ? task->ticket : 0;
        if (task)
            task->is_cancelled = true;
        ph_crew_announce(&worker->crew);
        if (!ticket)
            return;
        ph_engine_cancel(worker->host->engine, ticket);
    }
}

unsigned ph_count_running(const ph_worker *worker)
{
    unsigned count = 0;
    for (const ph_farm_task *task = worker->tasks; task; task = task->next)
        count += !task->has_finished;
    return count;
}
