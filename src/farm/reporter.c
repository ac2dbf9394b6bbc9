/* Settles the tasks that the engine has finished. A task is acknowledged only once the results
 * stream has all its reports. */
#include "farm/worker.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/log.h"

#include <stdlib.h>
#include <string.h>

static const double RETRY_WAIT = 0.1; /* Seconds. */

/* Sends a long report's text as a payload, and gives the text of a report that points to it. */
static ph_status spill(char **short_text, const ph_worker_task *task, unsigned partition,
                       const char *text, ph_error *error)
{
    ph_report report = {.outcome = PH_REPORT_SPILLED};
    ph_copy_token(report.fingerprint, task->item.fingerprint);
    ph_payload_transfer transfer = {&task->worker->broker, &task->address, &task->is_abandoned};
    ph_input source;
    PH_TRY(ph_input_borrow(&source, "the result", text, strlen(text), error));
    ph_status status = ph_payload_describe(
        &report.spill, ph_name("%s-%u", task->attempt, partition).text, &source, error);
    if (status == PH_OK)
        status = ph_payload_send(transfer, &report.spill, &source, error);
    ph_input_close(&source);
    PH_TRY(status);
    *short_text = ph_encode_report(&report);
    return *short_text ? PH_OK : ph_fail_memory(error);
}

/* A task that failed has one report, and one that succeeded has one for each partition. */
static unsigned count_reports(const ph_worker_task *task)
{
    return task->status == PH_OK ? task->item.partitions : 1;
}

static char *encode_report(const ph_worker_task *task, unsigned index)
{
    ph_report report = {.outcome = PH_REPORT_FAILED,
                        .failure = task->failure,
                        .blames_input = task->status != PH_OK};
    ph_copy_token(report.fingerprint, task->item.fingerprint);
    if (task->status == PH_OK) {
        report.outcome = PH_REPORT_PROVED;
        report.result = task->results[index];
    } else if (task->status == PH_INVALID) {
        report.outcome = PH_REPORT_UNSATISFIED;
    }
    if (index + 1 == count_reports(task))
        report.times = task->times;
    return ph_encode_report(&report);
}

static ph_status send_report(const ph_worker_task *task, unsigned index, ph_error *error)
{
    const ph_broker *broker = &task->worker->broker;
    ph_address address = task->address;
    address.partition += index;
    char *text = encode_report(task, index);
    if (!text)
        return ph_fail_memory(error);
    char *short_text = NULL;
    ph_status status = PH_OK;
    if (strlen(text) > ph_largest_message(broker))
        status = spill(&short_text, task, address.partition, text, error);
    if (status == PH_OK)
        status = ph_stream_add(broker, ph_task_subject(broker->farm, "result", &address).text,
                               ph_string_text(short_text ? short_text : text), error);
    free(short_text);
    free(text);
    return status;
}

/* Retries for as long as the broker is unreachable. If the broker is full, it retries only for a
 * while, because the space may be taken by inputs that stay until their jobs fail. */
static void send_reports(ph_worker_task *task)
{
    const double deadline = ph_monotonic_seconds() + task->item.ack_wait;
    for (unsigned sent = 0; sent < count_reports(task);) {
        ph_error error;
        const ph_status status = send_report(task, sent, &error);
        if (status == PH_OK) {
            sent++;
        } else if (task->is_abandoned) {
            ph_task_abandon(task);
            return;
        } else if (status != PH_UNREACHABLE && ph_monotonic_seconds() > deadline) {
            ph_task_hand_back(task, PH_NOTE_FAULT, status, &error);
            return;
        } else {
            ph_threads_sleep(&task->worker->threads, RETRY_WAIT);
        }
    }
    ph_task_finish(task);
}

/* Without a pause, a worker whose GPU has failed would pull the same task again at once, and use
 * up all its tries. The pause doubles with each fault in a row. */
static void pause_after_device_fault(const ph_worker_task *task)
{
    enum { MOST_DOUBLINGS = 6 };
    ph_worker *worker = task->worker;
    const bool is_faulty = task->status == PH_DEVICE_ERROR;
    ph_threads_lock(&worker->threads);
    const double pause =
        task->item.ack_wait *
        (double)ph_power_of_two((unsigned)ph_min(worker->device_faults, MOST_DOUBLINGS));
    worker->device_faults = task->status == PH_OK ? 0 : worker->device_faults + is_faulty;
    if (is_faulty)
        worker->paused_until = ph_monotonic_seconds() + pause;
    ph_threads_unlock(&worker->threads);
    if (is_faulty)
        ph_log("taking no work for %.0f s. %s", pause, task->failure.message);
}

static void decline_for_key(ph_worker_task *task)
{
    ph_worker *worker = task->worker;
    ph_threads_lock(&worker->threads);
    ph_copy_token(worker->key_faults[worker->key_fault_count++ % PH_REMEMBERED_KEY_FAULTS],
                  task->address.job);
    ph_threads_unlock(&worker->threads);
    ph_task_hand_back(task, PH_NOTE_DECLINE, task->status, &task->failure);
}

/* Only the input's fault is final. After any other, another worker may succeed. */
static void settle(ph_worker_task *task)
{
    const ph_fault fault = ph_fault_of(task->status);
    pause_after_device_fault(task);
    if (task->status == PH_CANCELLED)
        ph_task_abandon(task);
    else if (fault == PH_KEY_FAULT)
        decline_for_key(task);
    else if (fault == PH_MACHINE_FAULT)
        ph_task_hand_back(task, PH_NOTE_FAULT, task->status, &task->failure);
    else
        send_reports(task);
}

static ph_worker_task *find_oldest_finished(const ph_worker *worker)
{
    ph_worker_task *oldest = NULL;
    for (ph_worker_task *task = worker->tasks; task; task = task->next) {
        if (task->has_finished && task->ticket)
            oldest = task;
    }
    return oldest;
}

void *ph_run_reporter(void *context)
{
    ph_worker *worker = context;
    ph_threads_lock(&worker->threads);
    while (!worker->threads.is_stopping) {
        ph_worker_task *task = find_oldest_finished(worker);
        if (!task) {
            ph_threads_wait(&worker->threads, 60);
            continue;
        }
        ph_threads_unlock(&worker->threads);
        settle(task);
        ph_threads_lock(&worker->threads);
    }
    ph_threads_unlock(&worker->threads);
    return NULL;
}
