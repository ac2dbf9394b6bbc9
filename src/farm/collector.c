/* Verifies the workers' reports, and hands them to the job store. A report is acknowledged only
 * once the store has it, so a crash loses none. */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/temporary.h"
#include "jobs/record.h"

#include <sys/mman.h>
#include <unistd.h>

static const double RETRY_WAIT = 0.25, FETCH_WAIT = 0.2, RECOVERY_WAIT = 0.01; /* Seconds. */

/* What the collector needs of a job. It holds references, so the lock need not be held. */
typedef struct {
    ph_address address;
    ph_key *key;
    ph_statement *statement;
    double arrived_at;
    bool is_last_of_task; /* Of one of the plan's. */
} held_job;

static held_job hold(const ph_front_job *job)
{
    return (held_job){.address = job->address,
                      .key = ph_key_retain(job->key),
                      .statement = ph_statement_retain(job->statement),
                      .arrived_at = job->arrived_at};
}

static void let_go(const held_job *job)
{
    ph_statement_release(job->statement);
    ph_key_release(job->key);
}

/* Replaces a spilled report with the real one, from the payload stream. */
static ph_status fetch_spill(ph_report *report, const ph_farm_front *front,
                             const ph_address *address, ph_error *error)
{
    const ph_payload spill = report->spill;
    if (spill.size == 0 || spill.size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT, "the worker's result is empty or too large");
    int descriptor;
    PH_TRY(ph_open_memory_file(&descriptor, error));
    ph_payload_transfer transfer = {&front->broker, address, &front->threads.is_stopping};
    ph_status status = ph_payload_fetch(descriptor, transfer, &spill, error);
    void *bytes = mmap(NULL, spill.size, PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return ph_fail_memory(error);
    if (status == PH_OK)
        status = ph_decode_report(report, (ph_text){bytes, spill.size}, error);
    munmap(bytes, spill.size);
    if (status == PH_OK && report->outcome == PH_REPORT_SPILLED)
        return ph_fail(error, PH_BAD_INPUT, "the worker's result only refers to another");
    return status;
}

/* Each worker has verified its own proof. So once a second one's fails here, the likelier cause is
 * this front's copy of the key, and the first is cleared. */
static void judge_wrong_proof(ph_farm_front *front, ph_front_task *task, ph_note *note, double now)
{
    const ph_known_worker *worker = ph_roster_find(front->workers, note->worker);
    ph_error_prefix(&note->cause,
                    "worker %s returned a wrong proof, or the front's key is damaged: ",
                    worker ? json_string_value(json_object_get(worker->heartbeat, "name")) : "?");
    note->blames_key = task->has_wrong_proof;
    task->has_wrong_proof = true;
    json_t *tried = note->blames_key ? task->tries.tried : NULL;
    for (void *at = json_object_iter(tried); at; at = json_object_iter_next(tried, at))
        ph_roster_suspect(front->workers, json_object_iter_key(at), NULL, now);
    if (!note->blames_key)
        ph_roster_suspect(front->workers, note->worker,
                          "it returned a proof that this front could not verify", now);
}

/* A wrong or unreadable report counts as a fault. The task is queued again after a delay, by when
 * its worker has acknowledged the old work item. If the report names no worker, we cannot tell
 * which worker to avoid, so the fault always counts towards --tries. */
static void reject(ph_farm_front *front, const ph_address *address, const char *id,
                   ph_status status, const ph_error *error)
{
    ph_note note = {.kind = PH_NOTE_FAULT, .is_proven = !*id, .cause = *error};
    const double now = ph_monotonic_seconds();
    ph_copy_token(note.worker, id);
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    ph_front_task *task = ph_find_task(job, address->partition);
    if (task && status == PH_INVALID)
        judge_wrong_proof(front, task, &note, now);
    if (task) {
        ph_tries_record(&task->tries, &note);
        job->due_at = now + RETRY_WAIT;
    }
    ph_threads_unlock(&front->threads);
    ph_log_at(PH_LOG_WARNING, "job %.*s: %s", PH_SHOWN_ID_LENGTH, address->job, note.cause.message);
}

/* A valid proof clears its worker, and shows that any which blamed the input is sick. */
static void set_proved(ph_farm_front *front, const ph_address *address, const char *id,
                       bool is_proved)
{
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    if (job) {
        ph_front_task *task = ph_task_with(job, address->partition);
        json_t *tried = task->tries.tried;
        job->is_proved[address->partition] = is_proved;
        task->missing = is_proved ? task->missing - 1 : task->missing + 1;
        for (void *at = json_object_iter(tried); at; at = json_object_iter_next(tried, at)) {
            if (json_is_true(json_object_iter_value(at)))
                ph_roster_suspect(front->workers, json_object_iter_key(at),
                                  "it blamed an input that another worker proved. Is its key or "
                                  "generator damaged?",
                                  ph_monotonic_seconds());
        }
    }
    ph_roster_suspect(front->workers, id, NULL, 0);
    ph_threads_unlock(&front->threads);
}

/* Time that the worker does not account for was spent in NATS, and counts as queued. */
static void add_time_in_transit(ph_times *times, double arrived_at)
{
    double rest = ph_monotonic_seconds() - arrived_at;
    for (unsigned stage = 0; stage < PH_STAGE_COUNT; stage++)
        rest -= times->in[stage];
    times->in[PH_QUEUED] += fmax(rest, 0);
}

/* Returns whether the store has it. The task is closed first, because the event may end the job,
 * and the front then stops every task that is still open. */
static bool store(ph_farm_front *front, const held_job *job, ph_report *report)
{
    const ph_runner_events *events = &front->events;
    const ph_address *address = &job->address;
    if (report->outcome != PH_REPORT_PROVED || job->is_last_of_task)
        add_time_in_transit(&report->times, job->arrived_at);
    if (report->outcome != PH_REPORT_PROVED) {
        const ph_status other = report->blames_input ? PH_BAD_INPUT : PH_IO_ERROR;
        return events->failed(events->user, address->job,
                              report->outcome == PH_REPORT_UNSATISFIED ? PH_INVALID : other,
                              report->failure.message, &report->times);
    }
    set_proved(front, address, report->worker, true);
    if (events->proved(events->user, address->job, address->partition, &report->result,
                       &report->times))
        return true;
    set_proved(front, address, report->worker, false);
    return false;
}

/* The next two return false if the report must be delivered again. */
static bool use_report(ph_farm_front *front, const held_job *job, ph_report *report)
{
    ph_error error;
    ph_status status = PH_OK;
    if (report->outcome == PH_REPORT_SPILLED)
        status = fetch_spill(report, front, &job->address, &error);
    if (status == PH_OK && report->outcome == PH_REPORT_PROVED)
        status = ph_engine_verify(job->key, job->statement, job->address.partition, &report->result,
                                  &error);
    if (status == PH_OK)
        return store(front, job, report);
    if (status == PH_UNREACHABLE || status == PH_NO_SPACE || status == PH_CANCELLED)
        return false;
    reject(front, &job->address, report->worker, status, &error);
    return true;
}

/* Leaves `held` without a key if the partition needs no report. Returns whether the job is here. */
static bool look_up(held_job *held, ph_farm_front *front, const ph_address *address)
{
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    if (ph_find_task(job, address->partition) && !job->is_proved[address->partition]) {
        *held = hold(job);
        held->address.partition = address->partition;
        held->is_last_of_task = (address->partition + 1) % job->plan.task_size == 0 ||
                                address->partition + 1 == job->plan.partitions;
    }
    ph_threads_unlock(&front->threads);
    return job != NULL;
}

static bool collect(ph_farm_front *front, const ph_address *address, ph_text text)
{
    held_job job = {0};
    /* A front that has restarted may get a report before it has recovered the job. */
    const double until = ph_monotonic_seconds() + RETRY_WAIT;
    while (!look_up(&job, front, address) &&
           front->events.is_live(front->events.user, address->job)) {
        if (front->threads.is_stopping || ph_monotonic_seconds() >= until)
            return false;
        ph_threads_sleep(&front->threads, RECOVERY_WAIT);
    }
    ph_report report;
    ph_error error;
    const ph_status status = ph_decode_report(&report, text, &error);
    const ph_payload spill = status == PH_OK ? report.spill : (ph_payload){0};
    bool is_done = true;
    if (job.key && status != PH_OK)
        reject(front, address, report.worker, status, &error);
    else if (job.key && strcmp(report.fingerprint, ph_key_describe(job.key)->fingerprint) == 0)
        is_done = use_report(front, &job, &report);
    if (is_done && *spill.name)
        ph_payload_purge(&front->broker, address, spill.name, &error);
    ph_result_free(&report.result);
    let_go(&job);
    return is_done;
}

/* Moves a job that no worker takes to its circuit's new key, or fails one that has no tries left.
 * This thread does it so that no result under the old key is stored meanwhile. Returns whether to
 * look for another such job. */
static bool settle_a_job(ph_farm_front *front)
{
    const ph_runner_events *events = &front->events;
    ph_threads_lock(&front->threads);
    ph_front_job *job = front->jobs;
    while (job && (job->has_ended || !(job->needs_new_key || job->cause)))
        job = job->next;
    const held_job held = job ? hold(job) : (held_job){0};
    const ph_status failure = job ? job->failure : PH_OK;
    ph_error cause;
    ph_error_set(&cause, "%s", job && job->cause ? json_string_value(job->cause) : "");
    if (job)
        job->needs_new_key = false;
    ph_threads_unlock(&front->threads);
    const char *id = held.address.job;
    bool goes_on = job != NULL;
    if (job && !events->change_key(events->user, id, held.key, held.statement) && failure) {
        const ph_times times = {.in[PH_QUEUED] = ph_monotonic_seconds() - held.arrived_at};
        goes_on = events->failed(events->user, id, failure, cause.message, &times);
        if (goes_on)
            front->runner.end(&front->runner, id);
    }
    let_go(&held);
    return goes_on;
}

void *ph_run_collector(void *context)
{
    ph_farm_front *front = context;
    natsSubscription *results = NULL;
    while (!front->threads.is_stopping) {
        while (settle_a_job(front))
            continue;
        const double started_at = ph_monotonic_seconds();
        natsMsg *message =
            ph_stream_fetch(&results, &front->broker, PH_RESULT_STREAM, front->name, FETCH_WAIT);
        ph_address address;
        if (!message) /* A fetch fails at once while the broker or the consumer is missing. */
            ph_threads_sleep(&front->threads, started_at + FETCH_WAIT / 2 - ph_monotonic_seconds());
        else if (!ph_read_address(&address, natsMsg_GetSubject(message)) ||
                 collect(front, &address, ph_message_text(message)))
            natsMsg_Ack(message, NULL);
        else
            natsMsg_NakWithDelay(message, ph_milliseconds(RETRY_WAIT), NULL);
        natsMsg_Destroy(message);
    }
    natsSubscription_Destroy(results);
    return NULL;
}
