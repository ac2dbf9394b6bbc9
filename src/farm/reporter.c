/* Reports each task's results, in order, and settles the tasks that the engine has finished. A task
 * is acknowledged only once the results stream has all its reports. */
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
    ph_copy_token(report.worker, task->worker->id);
    const ph_input source = {.bytes = (const uint8_t *)*text, .size = strlen(*text)};
    PH_TRY(ph_payload_describe(&report.spill, name, &source, error));
    PH_TRY(ph_payload_send((ph_payload_transfer){broker, &task->address, &task->is_abandoned},
                           &report.spill, &source, error));
    free(*text);
    *text = ph_encode_report(&report);
    return *text ? PH_OK : ph_fail_memory(error);
}

/* The report for the task's next partition: its result, or else why the task failed. */
static ph_report next_report(const ph_worker_task *task, bool has_failed)
{
    ph_report report = {.outcome = PH_REPORT_PROVED};
    ph_copy_token(report.fingerprint, task->item.fingerprint);
    ph_copy_token(report.worker, task->worker->id);
    ph_threads_lock(&task->worker->threads);
    report.times = task->times;
    if (has_failed) {
        report.outcome = task->status == PH_INVALID ? PH_REPORT_UNSATISFIED : PH_REPORT_FAILED;
        report.failure = task->failure;
        report.blames_input = true;
    } else {
        report.result = task->results[task->reports_sent];
    }
    ph_threads_unlock(&task->worker->threads);
    return report;
}

static ph_status send_report(ph_worker_task *task, bool has_failed, ph_error *error)
{
    const ph_report report = next_report(task, has_failed);
    const ph_broker *broker = &task->worker->broker;
    ph_address address = task->address;
    address.partition += task->reports_sent;
    char *text = ph_encode_report(&report);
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
    PH_TRY(status);
    task->reports_sent++;
    ph_threads_lock(&task->worker->threads);
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        task->times.in[stage] -= report.times.in[stage];
    ph_threads_unlock(&task->worker->threads);
    return PH_OK;
}

/* Retries for as long as the broker is unreachable. If the broker is full, the fronts make room.
 * That is tried only for a while, because the result may be too large for the broker. */
static void send_reports(ph_worker_task *task)
{
    const double patience = fmax(task->item.ack_wait, LEAST_WAIT_FOR_ROOM);
    double deadline = ph_monotonic_seconds() + patience;
    const bool has_failed = task->status != PH_OK;
    const unsigned reports = has_failed ? task->reports_sent + 1 : task->item.partitions;
    while (task->reports_sent < reports && !task->is_abandoned) {
        ph_error error;
        const ph_status status = send_report(task, has_failed, &error);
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
    ph_task_settle(task, task->reports_sent == reports);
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

/* The last report waits until the task has finished, and so has all of its times. */
static bool has_early_result(const ph_worker_task *task)
{
    return task->ticket && !task->is_abandoned && task->reports_sent + 1 < task->item.partitions &&
           task->results[task->reports_sent].proof;
}

static void report_early(ph_worker_task *task)
{
    ph_error ignored;
    const ph_status status = send_report(task, false, &ignored);
    if (status == PH_NO_SPACE)
        ph_ask_for_room(&task->worker->broker);
    if (status != PH_OK)
        ph_threads_sleep(&task->worker->threads, RETRY_WAIT);
}

void *ph_run_reporter(void *context)
{
    ph_worker *worker = context;
    ph_threads_lock(&worker->threads);
    while (!worker->threads.is_stopping) {
        ph_worker_task *finished = NULL, *under_way = NULL; /* The oldest of each. */
        for (ph_worker_task *task = worker->tasks; task; task = task->next) {
            finished = task->has_finished && task->ticket ? task : finished;
            under_way = has_early_result(task) ? task : under_way;
        }
        if (!finished && !under_way) {
            ph_threads_wait(&worker->threads, 60);
            continue;
        }
        ph_threads_unlock(&worker->threads);
        if (finished)
            settle(finished);
        else
            report_early(under_way);
        ph_threads_lock(&worker->threads);
    }
    ph_threads_unlock(&worker->threads);
    return NULL;
}
