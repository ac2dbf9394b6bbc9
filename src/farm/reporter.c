/* Settles the tasks that the engine has finished. A task is acknowledged only once the results
 * stream has all its reports. */
#include "farm/worker.h"

#include "base/clock.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static const double RETRY_WAIT = 0.5, LEAST_WAIT_FOR_ROOM = 10; /* Seconds. */

/* Sends a long report's text as the payload `name`, and replaces it with a report that points to
 * that. */
static ph_status spill(char **text, const char *name, const ph_worker_task *task, ph_error *error)
{
    const ph_broker *broker = &task->worker->broker;
    ph_report report = {.outcome = PH_REPORT_SPILLED};
    ph_copy_token(report.fingerprint, task->item.fingerprint);
    const ph_input source = {.bytes = (const uint8_t *)*text, .size = strlen(*text)};
    PH_TRY(ph_payload_describe(&report.spill, name, &source, error));
    PH_TRY(ph_payload_send((ph_payload_transfer){broker, &task->address, &task->is_abandoned},
                           &report.spill, &source, error));
    free(*text);
    *text = ph_encode_report(&report);
    return *text ? PH_OK : ph_fail_memory(error);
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
    ph_copy_token(report.worker, task->worker->id);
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
    const ph_subject name = ph_name("%s-%u", task->worker->id, address.partition);
    const bool spills = strlen(text) > ph_largest_message(broker);
    /* An earlier attempt may have left chunks of the same name. */
    ph_status status = spills ? ph_payload_purge(broker, &address, name.text, error) : PH_OK;
    if (status == PH_OK && spills)
        status = spill(&text, name.text, task, error);
    if (status == PH_OK)
        status = ph_stream_add(broker, ph_task_subject(broker->farm, "result", &address).text,
                               ph_string_text(text), false, error);
    ph_error ignored;
    if (status == PH_NO_SPACE && spills)
        ph_payload_purge(broker, &address, name.text, &ignored);
    free(text);
    return status;
}

/* Retries for as long as the broker is unreachable. If the broker is full, the fronts make room.
 * That is tried only for a while, because the result may be too large for the broker. */
static void send_reports(ph_worker_task *task)
{
    const double patience = fmax(task->item.ack_wait, LEAST_WAIT_FOR_ROOM);
    double deadline = ph_monotonic_seconds() + patience;
    unsigned sent = 0;
    while (sent < count_reports(task) && !task->is_abandoned) {
        ph_error error;
        const ph_status status = send_report(task, sent, &error);
        sent += status == PH_OK;
        if (status == PH_OK)
            continue;
        if (status == PH_NO_SPACE)
            ph_ask_for_room(&task->worker->broker);
        if (status == PH_UNREACHABLE)
            deadline = ph_monotonic_seconds() + patience;
        if (ph_monotonic_seconds() > deadline) {
            task->status = status;
            task->failure = error;
            ph_task_hand_back(task, PH_NOTE_FAULT);
            return;
        }
        /* Workers that retried in step could keep filling the broker with half a result each. */
        ph_threads_sleep(&task->worker->threads, RETRY_WAIT * (1 + randombytes_uniform(100)) / 100);
    }
    ph_task_settle(task, sent == count_reports(task));
}

/* Only the input's fault is final. Unless this worker has just proved such a task, it asks the
 * front before it says so, because a damaged key or generator looks the same. */
static void settle(ph_worker_task *task)
{
    const ph_fault fault = ph_fault_of(task->status);
    ph_threads_lock(&task->worker->threads);
    if (task->status == PH_OK) {
        task->queue->is_proven = true;
        task->queue->faults = 0;
    }
    const bool is_sure = task->is_proven || task->queue->is_mixed;
    ph_threads_unlock(&task->worker->threads);
    if (fault == PH_KEY_FAULT || fault == PH_MACHINE_FAULT)
        ph_task_hand_back(task, PH_NOTE_FAULT);
    else if (task->status == PH_CANCELLED ||
             (fault == PH_INPUT_FAULT && !is_sure &&
              ph_task_ask(task, PH_NOTE_BLAME, PH_ANSWER_WAIT) != PH_ANSWER_GO))
        ph_task_settle(task, false);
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
