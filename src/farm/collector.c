/* A result is acknowledged only once the job store has it, so a crash loses none. */
#include "farm/front.h"

#include "base/timeline.h"
#include "engine/intake.h"
#include "jobs/recorder.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const double RETRY_WAIT = 0.25, RECOVERY_WAIT = 0.01; /* Seconds. */

static ph_status decode_file(ph_report *report, int descriptor, ph_error *error)
{
    ph_input file;
    ph_buffer buffer = {0};
    ph_text text;
    ph_status status = ph_input_share(&file, "the worker's result", descriptor, error);
    if (status == PH_OK)
        status = ph_read_json_text(&text, &buffer, &file, error);
    if (status == PH_OK)
        status = ph_decode_report(report, text, error);
    ph_buffer_free(&buffer);
    ph_input_close(&file);
    return status;
}

/* Replaces a spilled report by the one that it stands for. */
static ph_status fetch_spill(ph_report *report, const ph_farm_front *front,
                             const ph_address *address, ph_error *error)
{
    ph_payload spill = report->spill;
    if (spill.size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT, "the worker's result is too large");
    int descriptor;
    PH_TRY(ph_open_secret_file(&descriptor, error));
    ph_transfer transfer = {&front->link, address, &front->crew.is_stopping};
    ph_status status = ph_payload_fetch(descriptor, transfer, &spill, error);
    if (status == PH_OK)
        status = decode_file(report, descriptor, error);
    close(descriptor);
    if (status == PH_OK && report->outcome == PH_REPORT_SPILLED)
        return ph_fail(error, PH_BAD_INPUT, "the worker's result only refers to another");
    return status;
}

/* Counts a try, and has the partition queued again once its worker has acknowledged it. */
static void record_unreadable(ph_farm_front *front, const ph_address *address,
                              const ph_error *error)
{
    ph_log("job %.*s: %s", PH_SHOWN_ID_LENGTH, address->job, error->message);
    ph_crew_lock(&front->crew);
    ph_farm_job *job = ph_find_job(front, address->job);
    if (job) {
        ph_tries_rules rules = ph_current_rules(front);
        ph_note note = {.kind = PH_NOTE_FAULT, .cause = *error};
        ph_tries_hear(&job->tries[address->partition], &note, &rules);
        job->due_at = ph_monotonic_seconds() + RETRY_WAIT;
    }
    ph_crew_unlock(&front->crew);
}

static void set_open(ph_farm_front *front, const ph_address *address, bool is_open)
{
    uint32_t bit = ph_partition_bit(address->partition);
    ph_crew_lock(&front->crew);
    ph_farm_job *job = ph_find_job(front, address->job);
    if (job)
        job->open_partitions = is_open ? job->open_partitions | bit : job->open_partitions & ~bit;
    ph_crew_unlock(&front->crew);
}

static bool tell(const ph_runner_events *events, const ph_address *address, const ph_report *report)
{
    const char *id = address->job;
    if (report->outcome == PH_REPORT_PROVED)
        return events->proved(events->user, id, address->partition, &report->proved,
                              &report->times);
    if (report->outcome == PH_REPORT_UNSATISFIED)
        return events->unsatisfied(events->user, id, report->failure.message, &report->times);
    return events->failed(events->user, id, report->failure.message, &report->times);
}

static bool store(ph_farm_front *front, const ph_address *address, const ph_report *report)
{
    /* Closed first, since the event may end the job, and the cleaner looks at what is open. */
    set_open(front, address, false);
    bool is_stored = tell(&front->events, address, report);
    if (!is_stored)
        set_open(front, address, true);
    return is_stored;
}

/* What a result is compared with, copied so that the lock need not be held. */
typedef struct {
    bool is_open;
    char fingerprint[PH_TOKEN_SIZE];
    double arrived_at;
} expectation;

/* A restarted front gets results while it is still recovering their jobs. Fails if the job is live
 * and does not turn up. */
static bool await_job(expectation *expected, ph_farm_front *front, const ph_address *address)
{
    double until = ph_monotonic_seconds() + front->settings->ack_wait;
    while (!front->crew.is_stopping && ph_monotonic_seconds() < until) {
        ph_crew_lock(&front->crew);
        const ph_farm_job *job = ph_find_job(front, address->job);
        if (job) {
            expected->is_open = ph_is_open(job, address->partition);
            expected->arrived_at = job->arrived_at;
            ph_copy_token(expected->fingerprint, job->reference.fingerprint);
        }
        ph_crew_unlock(&front->crew);
        if (job || !front->events.is_live(front->events.user, address->job))
            return true;
        ph_crew_sleep(&front->crew, RECOVERY_WAIT);
    }
    return false;
}

/* Whatever time the worker does not account for was spent waiting, in NATS or on the way. */
static void add_time_in_transit(ph_times *times, double arrived_at)
{
    double rest = ph_monotonic_seconds() - arrived_at;
    for (unsigned stage = 0; stage < PH_STAGE_COUNT; stage++)
        rest -= times->in[stage];
    times->in[PH_QUEUED] += fmax(rest, 0);
}

/* Says whether the message is done with. */
static bool collect(ph_farm_front *front, const ph_address *address, ph_text text)
{
    expectation expected = {0};
    if (!await_job(&expected, front, address))
        return false;
    ph_report report;
    ph_error error;
    ph_status status = ph_decode_report(&report, text, &error);
    bool is_wanted = expected.is_open &&
                     (status != PH_OK || strcmp(report.fingerprint, expected.fingerprint) == 0);
    bool is_spilled = status == PH_OK && report.outcome == PH_REPORT_SPILLED;
    ph_payload spill = report.spill;
    if (is_spilled && is_wanted)
        status = fetch_spill(&report, front, address, &error);
    add_time_in_transit(&report.times, expected.arrived_at);
    bool is_done =
        !is_wanted || status == PH_BAD_INPUT || (status == PH_OK && store(front, address, &report));
    if (is_wanted && status == PH_BAD_INPUT)
        record_unreadable(front, address, &error);
    if (is_done && is_spilled) /* It may have been sent after its job was purged. */
        ph_payload_purge(&front->link, address, spill.name, &error);
    ph_proved_free(&report.proved);
    return is_done;
}

void *ph_run_collector(void *context)
{
    ph_farm_front *front = context;
    while (!front->crew.is_stopping) {
        natsMsg *message = ph_next_message(front->results, PH_LISTENING_SLICE);
        if (!message)
            continue;
        ph_address address;
        if (!ph_read_address(&address, natsMsg_GetSubject(message)) ||
            collect(front, &address, ph_message_text(message)))
            ph_acknowledge(&front->link, natsMsg_GetReply(message));
        else
            ph_hand_back(&front->link, natsMsg_GetReply(message), RETRY_WAIT);
        natsMsg_Destroy(message);
    }
    return NULL;
}
