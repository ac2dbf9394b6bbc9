/* Hands the workers' reports to the job store. A report is acknowledged only once the store has it,
 * so a crash loses none. */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/temporary.h"
#include "jobs/record.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const double RETRY_WAIT = 0.25, RECOVERY_WAIT = 0.01; /* Seconds. */

static ph_status decode_file(ph_report *report, int descriptor, ph_error *error)
{
    ph_input file;
    ph_buffer buffer = {0};
    ph_text text;
    PH_TRY(ph_input_share(&file, "the worker's result", descriptor, error));
    ph_status status = ph_read_json_text(&text, &buffer, &file, error);
    if (status == PH_OK)
        status = ph_decode_report(report, text, error);
    ph_buffer_free(&buffer);
    ph_input_close(&file);
    return status;
}

/* Replaces a spilled report with the real one, from the payload stream. */
static ph_status fetch_spill(ph_report *report, const ph_farm_front *front,
                             const ph_address *address, ph_error *error)
{
    ph_payload spill = report->spill;
    if (spill.size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT, "the worker's result is too large");
    int descriptor;
    PH_TRY(ph_open_temporary(&descriptor, error));
    ph_payload_transfer transfer = {&front->broker, address, &front->threads.is_stopping};
    ph_status status = ph_payload_fetch(descriptor, transfer, &spill, error);
    if (status == PH_OK)
        status = decode_file(report, descriptor, error);
    close(descriptor);
    if (status == PH_OK && report->outcome == PH_REPORT_SPILLED)
        return ph_fail(error, PH_BAD_INPUT, "the worker's result only refers to another");
    return status;
}

/* An unreadable report uses up a try. The task is queued again after a delay, by when its worker
 * has acknowledged the old work item. */
static void record_unreadable(ph_farm_front *front, const ph_address *address,
                              const ph_error *error)
{
    ph_log("job %.*s: %s", PH_SHOWN_ID_LENGTH, address->job, error->message);
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    ph_front_task *task = ph_find_task(job, address->partition);
    if (task) {
        ph_tries_rules rules = ph_current_rules(front);
        ph_note note = {.kind = PH_NOTE_FAULT, .cause = *error};
        ph_tries_record(&task->tries, &note, &rules);
        job->due_at = ph_monotonic_seconds() + RETRY_WAIT;
    }
    ph_threads_unlock(&front->threads);
}

/* Records the report in its task, or takes that back. */
static void set_reported(ph_farm_front *front, const ph_address *address, const ph_report *report,
                         bool is_reported)
{
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    ph_front_task *task = ph_find_task(job, address->partition);
    if (task && report->outcome == PH_REPORT_PROVED) {
        job->is_proved[address->partition] = is_reported;
        task->missing = is_reported ? task->missing - 1 : task->missing + 1;
    } else if (task) {
        task->has_failed = is_reported;
    }
    ph_threads_unlock(&front->threads);
}

static bool send_event(const ph_runner_events *events, const ph_address *address,
                       const ph_report *report)
{
    if (report->outcome == PH_REPORT_PROVED)
        return events->proved(events->user, address->job, address->partition, &report->result,
                              &report->times);
    const ph_status other = report->blames_input ? PH_BAD_INPUT : PH_IO_ERROR;
    const ph_status status = report->outcome == PH_REPORT_UNSATISFIED ? PH_INVALID : other;
    return events->failed(events->user, address->job, status, report->failure.message,
                          &report->times);
}

/* The task is updated before the event, because the event may end the job, and the cleaner then
 * stops every task that is still open. */
static bool store(ph_farm_front *front, const ph_address *address, const ph_report *report)
{
    set_reported(front, address, report, true);
    const bool is_stored = send_event(&front->events, address, report);
    if (!is_stored)
        set_reported(front, address, report, false);
    return is_stored;
}

/* What the front knows of a report's partition. It is a copy, so the lock need not be held. */
typedef struct {
    bool is_task_open;
    bool is_proved;
    bool is_last_of_task;
    char fingerprint[PH_TOKEN_SIZE];
    double arrived_at;
} partition_state;

static bool look_up(partition_state *state, ph_farm_front *front, const ph_address *address)
{
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    const ph_front_task *task = ph_find_task(job, address->partition);
    if (task) {
        *state =
            (partition_state){.is_task_open = ph_is_open(task),
                              .is_proved = job->is_proved[address->partition],
                              .is_last_of_task = address->partition + 1 ==
                                                 task->partitions.first + task->partitions.count,
                              .arrived_at = job->arrived_at};
        ph_copy_token(state->fingerprint, job->item.fingerprint);
    }
    ph_threads_unlock(&front->threads);
    return job != NULL;
}

/* A front that has restarted may get a report before it has recovered the job. Returns false if the
 * job is live in the store and does not reach this runner in time. */
static bool await_job(partition_state *state, ph_farm_front *front, const ph_address *address)
{
    double until = ph_monotonic_seconds() + front->settings->ack_wait;
    while (!front->threads.is_stopping && ph_monotonic_seconds() < until) {
        if (look_up(state, front, address) ||
            !front->events.is_live(front->events.user, address->job))
            return true;
        ph_threads_sleep(&front->threads, RECOVERY_WAIT);
    }
    return false;
}

/* Time that the worker does not account for was spent in NATS, and counts as queued. */
static void add_time_in_transit(ph_times *times, double arrived_at)
{
    double rest = ph_monotonic_seconds() - arrived_at;
    for (unsigned stage = 0; stage < PH_STAGE_COUNT; stage++)
        rest -= times->in[stage];
    times->in[PH_QUEUED] += fmax(rest, 0);
}

/* Returns false if the report must be delivered again. */
static bool use_report(ph_farm_front *front, const ph_address *address, ph_report *report,
                       const partition_state *state)
{
    ph_error error;
    const ph_status status =
        report->outcome == PH_REPORT_SPILLED ? fetch_spill(report, front, address, &error) : PH_OK;
    if (status == PH_BAD_INPUT)
        record_unreadable(front, address, &error);
    if (status != PH_OK)
        return status == PH_BAD_INPUT;
    const bool is_proof = report->outcome == PH_REPORT_PROVED;
    if (is_proof && state->is_proved)
        return true;
    if (!is_proof || state->is_last_of_task)
        add_time_in_transit(&report->times, state->arrived_at);
    return store(front, address, report);
}

/* Returns false if the message must be delivered again. */
static bool collect(ph_farm_front *front, const ph_address *address, ph_text text)
{
    partition_state state = {0};
    if (!await_job(&state, front, address))
        return false;
    ph_report report;
    ph_error error;
    if (ph_decode_report(&report, text, &error) != PH_OK) {
        if (state.is_task_open)
            record_unreadable(front, address, &error);
        return true;
    }
    const bool is_spilled = report.outcome == PH_REPORT_SPILLED;
    const ph_payload spill = report.spill;
    const bool is_wanted = state.is_task_open && strcmp(report.fingerprint, state.fingerprint) == 0;
    const bool is_done = !is_wanted || use_report(front, address, &report, &state);
    if (is_done && is_spilled) /* The cleaner misses one that was sent after its job had ended. */
        ph_payload_purge(&front->broker, address, spill.name, &error);
    ph_result_free(&report.result);
    return is_done;
}

void *ph_run_collector(void *context)
{
    ph_farm_front *front = context;
    while (!front->threads.is_stopping) {
        natsMsg *message = ph_next_message(front->results, PH_LISTEN_TIMEOUT);
        if (!message)
            continue;
        ph_address address;
        if (!ph_read_address(&address, natsMsg_GetSubject(message)) ||
            collect(front, &address, ph_message_text(message)))
            ph_acknowledge(&front->broker, natsMsg_GetReply(message));
        else
            ph_request_redelivery(&front->broker, natsMsg_GetReply(message), RETRY_WAIT);
        natsMsg_Destroy(message);
    }
    return NULL;
}
