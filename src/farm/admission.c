/* From a delivery to the engine: vet it, claim it, fetch its input, and submit it. */
#include "farm/worker.h"

#include "engine/intake.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double RETRY_WAIT = 0.1; /* Seconds. */

/* A job's memory depends on its input's size and not on its bytes, so an empty one can stand in. */
static ph_status check_fit(const ph_key *key, const ph_host *host, const ph_reference *reference,
                           ph_error *error)
{
    int descriptor;
    PH_TRY(ph_open_secret_file(&descriptor, error));
    ph_statement statement = {0};
    ph_status status = ftruncate(descriptor, (off_t)reference->input.size) == 0
                           ? ph_host_statement(&statement, host, reference->circuit,
                                               reference->kind, descriptor, error)
                           : ph_fail_system(error, errno, "grow", "a temporary file");
    if (status == PH_OK)
        status = ph_engine_can_fit(key, &statement, error);
    ph_statement_close(&statement);
    close(descriptor);
    return status;
}

ph_status ph_vet(ph_key **key, const ph_host *host, const ph_reference *reference, ph_error *error)
{
    PH_TRY(ph_keyring_find(host->keys, key, reference->circuit, error));
    const char *fingerprint = ph_key_describe(*key)->fingerprint;
    ph_status status = strcmp(fingerprint, reference->fingerprint) == 0
                           ? check_fit(*key, host, reference, error)
                           : ph_fail(error, PH_BAD_INPUT,
                                     "the worker's key for %s has the fingerprint %s, and the "
                                     "front's %s. Copy one file to both.",
                                     reference->circuit, fingerprint, reference->fingerprint);
    if (status != PH_OK) {
        ph_key_release(*key);
        *key = NULL;
    }
    return status;
}

static ph_status read_and_vet(ph_key **key, ph_farm_task *task, ph_error *error)
{
    PH_TRY(ph_decode_reference(&task->reference, ph_message_text(task->delivery.message), error));
    ph_crew_lock(&task->worker->crew);
    task->pulse_interval = ph_pulse_interval(task->reference.ack_wait);
    task->pulse_at = 0;
    ph_crew_unlock(&task->worker->crew);
    PH_TRY(ph_vet(key, task->worker->host, &task->reference, error));
    if (task->address.partition >= ph_key_describe(*key)->facts.partitions)
        return ph_fail(error, PH_BAD_INPUT, "%s has no partition %u", task->reference.circuit,
                       task->address.partition);
    return PH_OK;
}

/* With no front to ask, a first delivery goes ahead. A repeat may be killing workers, and waits. */
static ph_answer claim(const ph_farm_task *task)
{
    ph_answer answer;
    if (ph_task_ask(&answer, task, PH_NOTE_CLAIM, NULL))
        return answer;
    return task->delivery.is_repeat ? PH_ANSWER_WAIT : PH_ANSWER_GO;
}

/* Tells the fronts who is in the pipeline with whom, before that can matter. Fails if the task is
 * abandoned, or the worker starts to drain, while it waits to be alone. */
static bool enter_pipeline(ph_farm_task *task, bool must_be_alone)
{
    ph_worker *worker = task->worker;
    ph_crew_lock(&worker->crew);
    task->is_claimed = true;
    task->must_stay_alone = must_be_alone;
    while (must_be_alone && ph_count_running(worker) > 1) {
        if (task->is_abandoned || worker->is_draining) {
            ph_crew_unlock(&worker->crew);
            return false;
        }
        ph_crew_wait(&worker->crew, RETRY_WAIT);
    }
    for (ph_farm_task *other = worker->tasks; other; other = other->next) {
        if (other->is_alone) {
            other->is_alone = false;
            ph_task_pulse(other);
        }
    }
    task->is_alone = ph_count_running(worker) == 1;
    ph_task_pulse(task);
    ph_crew_unlock(&worker->crew);
    return true;
}

/* Outlasts a broker's absence. Fails as ph_payload_fetch does, but never with PH_IO_ERROR. */
static ph_status fetch_input(int descriptor, ph_farm_task *task, ph_error *error)
{
    ph_transfer transfer = {&task->worker->link, &task->address, &task->is_abandoned};
    for (;;) {
        ph_status status = ph_payload_fetch(descriptor, transfer, &task->reference.input, error);
        if (status != PH_IO_ERROR)
            return status;
        ph_crew_sleep(&task->worker->crew, RETRY_WAIT);
    }
}

static void note_phase(void *user, const char *name, bool is_starting)
{
    (void)name, (void)is_starting;
    ((ph_farm_task *)user)->has_had_turn = true;
}

static void keep_proof(void *user, unsigned partition, const ph_proved *proved,
                       const ph_times *times)
{
    (void)partition;
    ph_report *report = &((ph_farm_task *)user)->report;
    report->times = *times;
    report->proved = (ph_proved){.proof = malloc(proved->proof_size),
                                 .proof_size = proved->proof_size,
                                 .public_json = strdup(proved->public_json)};
    if (report->proved.proof)
        memcpy(report->proved.proof, proved->proof, proved->proof_size);
}

static void mark_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    ph_farm_task *task = user;
    ph_report *report = &task->report;
    if (status != PH_OK) {
        report->outcome = status == PH_INVALID ? PH_REPORT_UNSATISFIED : PH_REPORT_FAILED;
        report->times = *times;
        ph_error_set(&report->failure, "%s", message);
    } else if (!report->proved.proof || !report->proved.public_json) {
        status = ph_fail_memory(&report->failure);
    }
    ph_crew *crew = &task->worker->crew;
    ph_crew_lock(crew);
    task->status = status;
    task->has_finished = true;
    ph_crew_announce(crew);
}

/* If this succeeds, the task is no longer the caller's. */
static ph_status submit(ph_farm_task *task, ph_key *key, int input, ph_error *error)
{
    ph_worker *worker = task->worker;
    ph_order order = {.name = task->address.job,
                      .key = key,
                      .priority = task->reference.priority,
                      .partitions = ph_partition_bit(task->address.partition),
                      .watcher = {.phase = note_phase, .user = task},
                      .proved = keep_proof,
                      .finished = mark_finished,
                      .user = task};
    ph_status status = ph_host_statement(&order.statement, worker->host, task->reference.circuit,
                                         task->reference.kind, input, error);
    if (status != PH_OK) {
        ph_statement_close(&order.statement);
        return status;
    }
    ph_copy_token(task->report.fingerprint, task->reference.fingerprint);
    ph_ticket ticket;
    PH_TRY(ph_engine_submit(worker->host->engine, &ticket, &order, error));
    ph_crew_lock(&worker->crew);
    task->ticket = ticket;
    ph_crew_announce(&worker->crew);
    ph_cancel_abandoned(worker);
    return PH_OK;
}

static void start_proving(ph_farm_task *task, ph_key *key)
{
    ph_error error;
    int input;
    if (ph_open_secret_file(&input, &error) != PH_OK) {
        ph_task_refuse(task, PH_NOTE_FAULT, &error);
        return;
    }
    ph_status fetched = fetch_input(input, task, &error);
    if (fetched == PH_CANCELLED)
        ph_task_give_up(task);
    else if (fetched == PH_BAD_INPUT)
        ph_task_refuse(task, PH_NOTE_LOST, &error);
    else if (fetched != PH_OK || submit(task, key, input, &error) != PH_OK)
        ph_task_refuse(task, PH_NOTE_FAULT, &error);
    close(input);
}

static void claim_and_start(ph_farm_task *task, ph_key *key)
{
    ph_answer answer = claim(task);
    if (answer == PH_ANSWER_DROP)
        ph_task_finish(task);
    else if (answer == PH_ANSWER_WAIT)
        ph_task_release(task, task->pulse_interval);
    else if (enter_pipeline(task, answer == PH_ANSWER_ALONE))
        start_proving(task, key);
    else
        ph_task_give_up(task);
}

void ph_take_on(ph_worker *worker, ph_delivery delivery)
{
    ph_address address;
    if (!ph_read_address(&address, natsMsg_GetSubject(delivery.message))) {
        ph_log("dropping a message from the work queue: its subject names no partition");
        ph_acknowledge(&worker->link, natsMsg_GetReply(delivery.message));
        natsMsg_Destroy(delivery.message);
        return;
    }
    ph_farm_task *task = ph_task_create(worker, delivery, &address);
    if (!task) { /* JetStream will deliver it again. */
        natsMsg_Destroy(delivery.message);
        return;
    }
    ph_key *key = NULL;
    ph_error error;
    if (read_and_vet(&key, task, &error) == PH_OK)
        claim_and_start(task, key);
    else
        ph_task_refuse(task, PH_NOTE_DECLINE, &error);
    ph_key_release(key);
}
