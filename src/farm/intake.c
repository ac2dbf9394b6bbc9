/* From a delivery to the engine: check that this worker can prove it, claim it from the front,
 * fetch its input, and submit it. */
#include "farm/worker.h"

#include "base/log.h"
#include "base/temporary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double RETRY_WAIT = 0.1; /* Seconds. */

static bool has_met_key_fault(ph_worker *worker, const char *job)
{
    bool is_listed = false;
    ph_threads_lock(&worker->threads);
    for (size_t i = 0; i < ph_min(worker->key_fault_count, PH_REMEMBERED_KEY_FAULTS); i++)
        is_listed |= strcmp(worker->key_faults[i], job) == 0;
    ph_threads_unlock(&worker->threads);
    return is_listed;
}

static ph_status check_key(ph_key *key, ph_worker *worker, const ph_address *address,
                           const ph_work_item *item, ph_error *error)
{
    const char *fingerprint = ph_key_describe(key)->fingerprint;
    if (strcmp(fingerprint, item->fingerprint) != 0)
        return ph_fail(error, PH_BAD_KEY,
                       "the worker's key for %s has the fingerprint %s, and the front's %s. Copy "
                       "one file to both.",
                       item->circuit, fingerprint, item->fingerprint);
    /* If the two digests differ, the damaged copy may be the front's. So that only rules out the
     * jobs whose proofs have failed here, and other jobs are still tried. */
    const ph_key_digest none = {""};
    const bool has_failed = has_met_key_fault(worker, address->job);
    PH_TRY(ph_key_check_history(key, has_failed ? &item->key_digest : &none, error));
    const ph_key_stem stem = ph_keyring_stem(worker->host->keys, item->circuit);
    const ph_statement_summary summary = {item->kind, item->input.size, stem.text, NULL};
    return ph_engine_check_fit(key, &summary, item->partitions, error);
}

ph_status ph_check_provable(ph_key **key, ph_worker *worker, const ph_address *address,
                            const ph_work_item *item, ph_error *error)
{
    ph_status status = ph_host_find_key(key, worker->host, item->circuit, error);
    if (status != PH_OK)
        return status == PH_NOT_FOUND ? PH_BAD_KEY : status;
    status = check_key(*key, worker, address, item, error);
    if (status != PH_OK)
        ph_key_release(*key);
    return status;
}

static ph_status read_item(ph_worker_task *task, ph_error *error)
{
    PH_TRY(ph_decode_work_item(&task->item, ph_message_text(task->delivery.message), error));
    ph_threads_lock(&task->worker->threads);
    task->heartbeat_interval = ph_heartbeat_interval(task->item.ack_wait);
    task->next_heartbeat_at = 0;
    ph_threads_unlock(&task->worker->threads);
    return PH_OK;
}

/* If no front answers, a first delivery goes ahead. A redelivery waits, because the task may have
 * crashed its last worker, and only a front would count that. */
static ph_answer claim(const ph_worker_task *task)
{
    ph_answer answer;
    if (ph_task_ask(&answer, task, (ph_note){.kind = PH_NOTE_CLAIM}))
        return answer;
    return task->delivery.is_redelivery ? PH_ANSWER_WAIT : PH_ANSWER_GO;
}

/* Before the task can crash this worker, tells the fronts which tasks are running alone. Returns
 * false if the task is abandoned, or the worker starts to drain, while it waits to be alone. */
static bool enter_pipeline(ph_worker_task *task, bool must_be_alone)
{
    ph_worker *worker = task->worker;
    ph_threads_lock(&worker->threads);
    task->is_claimed = true;
    task->must_stay_alone = must_be_alone;
    while (must_be_alone && ph_count_running(worker) > 1) {
        if (task->is_abandoned || worker->is_draining) {
            ph_threads_unlock(&worker->threads);
            return false;
        }
        ph_threads_wait(&worker->threads, RETRY_WAIT);
    }
    for (ph_worker_task *other = worker->tasks; other; other = other->next) {
        if (other->is_alone) {
            other->is_alone = false;
            ph_task_heartbeat(other);
        }
    }
    task->is_alone = ph_count_running(worker) == 1;
    ph_task_heartbeat(task);
    ph_threads_unlock(&worker->threads);
    return true;
}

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
    ph_threads_unlock(&task->worker->threads);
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
    int input;
    ph_status status = ph_open_temporary(&input, &error);
    if (status != PH_OK) {
        ph_task_hand_back(task, PH_NOTE_FAULT, status, &error);
        return;
    }
    const ph_status fetched = fetch_input(input, task, &error);
    status = fetched == PH_OK ? submit(task, key, input, &error) : fetched;
    close(input);
    if (fetched == PH_CANCELLED)
        ph_task_abandon(task);
    else if (fetched == PH_BAD_INPUT)
        ph_task_hand_back(task, PH_NOTE_LOST, status, &error);
    else if (status != PH_OK)
        ph_task_hand_back(task, PH_NOTE_FAULT, status, &error);
}

static void claim_and_start(ph_worker_task *task, ph_key *key)
{
    ph_answer answer = claim(task);
    if (answer == PH_ANSWER_DROP)
        ph_task_finish(task);
    else if (answer == PH_ANSWER_WAIT)
        ph_task_release(task, task->heartbeat_interval);
    else if (enter_pipeline(task, answer == PH_ANSWER_ALONE))
        start_proving(task, key);
    else
        ph_task_abandon(task);
}

void ph_handle_delivery(ph_worker *worker, ph_delivery delivery)
{
    ph_address address;
    if (!ph_read_address(&address, natsMsg_GetSubject(delivery.message))) {
        ph_log("dropping a message from the work queue: its subject names no partition");
        ph_acknowledge(&worker->broker, natsMsg_GetReply(delivery.message));
        natsMsg_Destroy(delivery.message);
        return;
    }
    ph_worker_task *task = ph_task_create(worker, delivery, &address);
    if (!task) { /* JetStream will deliver it again. */
        natsMsg_Destroy(delivery.message);
        return;
    }
    ph_key *key = NULL;
    ph_error error;
    ph_status status = read_item(task, &error);
    if (status == PH_OK)
        status = ph_check_provable(&key, worker, &address, &task->item, &error);
    if (status != PH_OK) {
        ph_task_hand_back(task, PH_NOTE_DECLINE, status, &error);
        return;
    }
    claim_and_start(task, key);
    ph_key_release(key);
}
