/* A partition is acknowledged only once the results stream has its outcome. */
#include "farm/worker.h"

#include "base/timeline.h"

#include <stdlib.h>
#include <string.h>

static const double RETRY_WAIT = 0.1; /* Seconds. */

static ph_text as_text(const char *text)
{
    return (ph_text){(const uint8_t *)text, strlen(text)};
}

/* Sends the text as a payload, and gives a short report that stands for it. */
static ph_status spill(char **short_report, const ph_farm_task *task, const char *text,
                       ph_error *error)
{
    ph_report report = {.outcome = PH_REPORT_SPILLED};
    ph_copy_token(report.fingerprint, task->report.fingerprint);
    ph_transfer transfer = {&task->worker->link, &task->address, &task->is_abandoned};
    ph_input source;
    ph_status status = ph_input_borrow(&source, "the result", text, strlen(text), error);
    if (status == PH_OK)
        status = ph_payload_describe(&report.spill, task->attempt, &source, error);
    if (status == PH_OK)
        status = ph_payload_send(transfer, &report.spill, &source, error);
    ph_input_close(&source);
    PH_TRY(status);
    *short_report = ph_encode_report(&report);
    return *short_report ? PH_OK : ph_fail_memory(error);
}

static ph_status send_report(const ph_farm_task *task, ph_error *error)
{
    const ph_link *link = &task->worker->link;
    char *text = ph_encode_report(&task->report);
    if (!text)
        return ph_fail_memory(error);
    char *short_report = NULL;
    ph_status status = PH_OK;
    if (strlen(text) > ph_message_room(link))
        status = spill(&short_report, task, text, error);
    if (status == PH_OK)
        status = ph_stream_add(link, ph_addressed(link->farm, "result", &task->address).text,
                               as_text(short_report ? short_report : text), error);
    free(short_report);
    free(text);
    return status;
}

/* Waits for as long as the broker is away, but for one that is full only a while: it may be full of
 * inputs that only a job's end can purge. */
static void report(ph_farm_task *task)
{
    double patient_until = ph_monotonic_seconds() + task->reference.ack_wait;
    for (;;) {
        ph_error error;
        ph_status status = send_report(task, &error);
        if (status == PH_OK) {
            ph_task_finish(task);
            return;
        }
        if (task->is_abandoned) {
            ph_task_give_up(task);
            return;
        }
        if (status != PH_IO_ERROR && ph_monotonic_seconds() > patient_until) {
            ph_task_refuse(task, PH_NOTE_FAULT, &error);
            return;
        }
        ph_crew_sleep(&task->worker->crew, RETRY_WAIT);
    }
}

/* A worker whose GPU fails would be back for the same partition at once, and use up its tries. */
static void rest_if_faulty(const ph_farm_task *task)
{
    enum { MOST_DOUBLINGS = 6 };
    ph_worker *worker = task->worker;
    const bool is_faulty = task->status == PH_DEVICE_ERROR;
    ph_crew_lock(&worker->crew);
    const double rest =
        task->reference.ack_wait *
        (double)ph_power_of_two((unsigned)ph_min(worker->device_faults, MOST_DOUBLINGS));
    worker->device_faults = task->status == PH_OK ? 0 : worker->device_faults + is_faulty;
    if (is_faulty)
        worker->rests_until = ph_monotonic_seconds() + rest;
    ph_crew_unlock(&worker->crew);
    if (is_faulty)
        ph_log("taking no work for %.0f s. %s", rest, task->report.failure.message);
}

static void settle(ph_farm_task *task)
{
    ph_status status = task->status;
    rest_if_faulty(task);
    if (status == PH_CANCELLED)
        ph_task_give_up(task);
    else if (status == PH_IO_ERROR || status == PH_NO_MEMORY || status == PH_DEVICE_ERROR)
        ph_task_refuse(task, PH_NOTE_FAULT, &task->report.failure); /* Another may do better. */
    else
        report(task);
}

/* The list has the newest first. */
static ph_farm_task *find_oldest_finished(const ph_worker *worker)
{
    ph_farm_task *oldest = NULL;
    for (ph_farm_task *task = worker->tasks; task; task = task->next) {
        if (task->has_finished && task->ticket)
            oldest = task;
    }
    return oldest;
}

void *ph_run_reporter(void *context)
{
    ph_worker *worker = context;
    ph_crew_lock(&worker->crew);
    while (!worker->crew.is_stopping) {
        ph_farm_task *task = find_oldest_finished(worker);
        if (!task) {
            ph_crew_wait(&worker->crew, 60);
            continue;
        }
        ph_crew_unlock(&worker->crew);
        settle(task);
        ph_crew_lock(&worker->crew);
    }
    ph_crew_unlock(&worker->crew);
    return NULL;
}
