/* Every change to a live job: what its runner reports, and a client's cancellation. Each event is
 * one transaction in the store. */
#include "jobs/internal.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ph_job_state state;      /* The new state. It is PH_JOB_RUNNING for any result. */
    const ph_times *times;   /* Optional. */
    const ph_result *result; /* Null unless the event is a result. */
    unsigned partition;
    ph_status status; /* These two are for a failure. */
    const char *message;
    bool needs_overdue; /* It applies only to a job that has lingered for long enough. */
} job_event;

static ph_status check_is_new(bool *is_new, ph_store *store, const ph_job_record *record,
                              const job_event *event, ph_error *error)
{
    *is_new = false;
    if (!ph_record_is_live(record))
        return PH_OK;
    if (!event->result)
        *is_new = event->state != record->state;
    else if (event->partition == PH_WHOLE_STATEMENT)
        *is_new = true;
    else if (event->partition < record->partitions)
        return ph_store_lacks_part(store, is_new, record->id, event->partition, error);
    return PH_OK;
}

/* A job that ends in the queue has no times from a runner, but its wait is known here. */
static void add_times(ph_job_record *record, const job_event *event)
{
    if (event->times) {
        for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
            record->times.in[stage] += event->times->in[stage];
    } else if (record->state == PH_JOB_QUEUED && event->state != PH_JOB_RUNNING) {
        record->times.in[PH_QUEUED] = ph_record_age(record);
    }
}

static void mark_failed(ph_job_record *record, ph_status status, const char *message)
{
    record->state = PH_JOB_FAILED;
    record->fault = ph_fault_of(status);
    record->is_unsatisfied = status == PH_INVALID;
    ph_error_set(&record->failure, "%s", message);
}

/* The only part of a job is combined without being stored first. */
static ph_status combine_only_part(ph_store *store, ph_status *combined,
                                   const ph_job_record *record, const ph_result *part,
                                   ph_error *error)
{
    ph_result result = {0};
    *combined = ph_combine_quickly(&result, record->scheme, part, 1, error);
    const ph_status status =
        *combined == PH_OK ? ph_store_set_result(store, record->id, &result, error) : PH_OK;
    ph_result_free(&result);
    return status;
}

/* Saves the record and the event's result. A quick `combine` runs within the transaction of the
 * last partition, so that a job of one partition needs only one write to the disk. */
static ph_status save(ph_store *store, ph_job_record *record, const job_event *event,
                      ph_error *error)
{
    if (!event->result)
        return ph_store_update(store, record, error);
    record->crashes = 0;
    if (event->partition == PH_WHOLE_STATEMENT) {
        record->state = PH_JOB_DONE;
        PH_TRY(ph_store_set_result(store, record->id, event->result, error));
        return ph_store_update(store, record, error);
    }
    const bool combines =
        ++record->proved == record->partitions && !record->scheme->has_costly_combine;
    const bool is_only_part = combines && record->partitions == 1;
    if (!is_only_part)
        PH_TRY(ph_store_add_part(store, record->id, event->partition, event->result, error));
    if (combines) {
        ph_status combined = PH_OK;
        PH_TRY(is_only_part ? combine_only_part(store, &combined, record, event->result, error)
                            : ph_store_combine_parts(store, &combined, record, error));
        if (combined == PH_OK)
            record->state = PH_JOB_DONE;
        else
            mark_failed(record, combined, error->message);
    }
    return ph_store_update(store, record, error);
}

/* This runs with the lock held, so that whoever sees that the job has ended also finds its input
 * deleted. */
static void clean_up(ph_jobs *jobs, const ph_job_record *record)
{
    ph_state_remove_input(jobs->state, record->id);
    json_object_del(jobs->abandoned, record->id);
    if (jobs->unfetched && record->state != PH_JOB_CANCELLED)
        json_object_set_new(jobs->unfetched, record->id, json_true());
    ph_jobs_drop_claim(jobs, record->id);
    jobs->last_ended_at = ph_monotonic_seconds();
    ph_jobs_trim(jobs);
    ph_jobs_wake_waits(jobs, record->id);
}

typedef struct {
    ph_job_record *record; /* It changes only if the transaction succeeds. */
    const job_event *event;
} job_change;

static ph_status commit(ph_store *store, void *user, ph_error *error)
{
    const job_change *change = user;
    ph_job_record saved = *change->record;
    PH_TRY(ph_sql_script(store->database, "BEGIN IMMEDIATE", error));
    PH_TRY(
        ph_sql_end_transaction(store->database, save(store, &saved, change->event, error), error));
    *change->record = saved;
    return PH_OK;
}

static ph_status apply(ph_jobs *jobs, ph_job_record *record, const job_event *event,
                       ph_error *error)
{
    const ph_job_state before = record->state;
    add_times(record, event);
    record->state = event->state;
    if (event->state == PH_JOB_FAILED)
        mark_failed(record, event->status, event->message);
    const uint64_t bytes = event->result ? strlen(event->result->public_json) : 0;
    PH_TRY(ph_jobs_write(jobs, commit, &(job_change){record, event}, bytes, error));
    ph_tally_move(&jobs->tally, before, record);
    ph_tally_move(ph_jobs_scheme_tally(jobs, record->scheme), before, record);
    const bool has_ended = !ph_record_is_live(record);
    if (record->scheme->has_costly_combine && (has_ended || record->proved == record->partitions))
        ph_jobs_flag_combine(jobs, record->id);
    if (has_ended) {
        ph_history_count_end(&jobs->history, record);
        clean_up(jobs, record);
    }
    return PH_OK;
}

/* A log in text leaves out a client's cancellation, and a job from HTTP that is done. */
static void log_end(const ph_job_record *record, bool is_overdue)
{
    const bool has_failed = record->state == PH_JOB_FAILED, is_done = record->state == PH_JOB_DONE;
    if (!ph_log_is_json() && !has_failed && !is_overdue && !(is_done && record->origin[0]))
        return;
    char id[PH_SHOWN_ID_LENGTH + 1] = "";
    memcpy(id, record->id, PH_SHOWN_ID_LENGTH);
    const double age = ph_record_age(record);
    json_t *members = json_pack("{ss ss sf}", "event", "job_ended", "job", id, "total_seconds",
                                round(age * 1e6) / 1e6);
    json_t *described = ph_record_json(record);
    json_object_update(members, described);
    json_decref(described);
    if (has_failed)
        ph_log_with(record->fault == PH_INPUT_FAULT ? PH_LOG_WARNING : PH_LOG_ERROR, members,
                    "job %s for %s failed: %s", id, record->circuit, record->failure.message);
    else if (is_overdue)
        ph_log_with(PH_LOG_INFO, members,
                    "job %s is cancelled, because nobody has waited for it for %g s", id,
                    record->linger);
    else
        ph_log_with(PH_LOG_INFO, members, "job %s is %s after %.1f s", id,
                    PH_JOB_STATE_NAMES[record->state], age);
}

static ph_status handle(ph_jobs *jobs, const char *id, job_event event, ph_error *error)
{
    ph_job_record record;
    bool is_new = false;
    pthread_mutex_lock(&jobs->lock);
    ph_status status = ph_store_find(&jobs->store, &record, id, error);
    if (status == PH_OK && (!event.needs_overdue || ph_jobs_is_overdue(jobs, id)))
        status = check_is_new(&is_new, &jobs->store, &record, &event, error);
    if (status == PH_OK && is_new)
        status = apply(jobs, &record, &event, error);
    if (status != PH_OK)
        ph_jobs_note_store(jobs, status, error);
    pthread_mutex_unlock(&jobs->lock);
    if (status != PH_OK || !is_new || ph_record_is_live(&record))
        return status;
    jobs->runner->end(jobs->runner, id);
    log_end(&record, event.needs_overdue);
    return PH_OK;
}

static bool try_to_store(void *jobs, const char *id, job_event event)
{
    ph_error error;
    return handle(jobs, id, event, &error) == PH_OK;
}

static void on_started(void *jobs, const char *id)
{
    try_to_store(jobs, id, (job_event){.state = PH_JOB_RUNNING});
}

static bool on_proved(void *jobs, const char *id, unsigned partition, const ph_result *result,
                      const ph_times *times)
{
    const job_event event = {
        .state = PH_JOB_RUNNING, .times = times, .result = result, .partition = partition};
    return try_to_store(jobs, id, event);
}

static bool on_failed(void *jobs, const char *id, ph_status status, const char *message,
                      const ph_times *times)
{
    const job_event event = {
        .state = PH_JOB_FAILED, .times = times, .status = status, .message = message};
    return try_to_store(jobs, id, event);
}

ph_runner_events ph_jobs_events(ph_jobs *jobs)
{
    return (ph_runner_events){.started = on_started,
                              .proved = on_proved,
                              .failed = on_failed,
                              .is_live = ph_jobs_is_live,
                              .change_key = ph_jobs_change_key,
                              .user = jobs};
}

typedef struct ph_unstored_failure {
    LIST_ENTRY(ph_unstored_failure) link;
    char id[PH_ID_LENGTH + 1];
    ph_status status;
    ph_error cause;
} unstored_failure;

void ph_jobs_fail(ph_jobs *jobs, const char *id, ph_status status, const ph_error *cause)
{
    if (on_failed(jobs, id, status, cause->message, NULL))
        return;
    unstored_failure *failure = malloc(sizeof *failure);
    if (!failure) {
        ph_log_at(PH_LOG_ERROR, "job %.*s waits for a restart, because memory ran out",
                  PH_SHOWN_ID_LENGTH, id);
        return;
    }
    *failure = (unstored_failure){.status = status, .cause = *cause};
    snprintf(failure->id, sizeof failure->id, "%s", id);
    pthread_mutex_lock(&jobs->lock);
    LIST_INSERT_HEAD(&jobs->unstored_failures, failure, link);
    pthread_mutex_unlock(&jobs->lock);
}

/* Only this thread removes entries, so they stay valid while the lock is released. */
void ph_jobs_retry_failures(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    unstored_failure *failure = LIST_FIRST(&jobs->unstored_failures);
    pthread_mutex_unlock(&jobs->lock);
    while (failure && on_failed(jobs, failure->id, failure->status, failure->cause.message, NULL)) {
        pthread_mutex_lock(&jobs->lock);
        unstored_failure *next = LIST_NEXT(failure, link);
        LIST_REMOVE(failure, link);
        pthread_mutex_unlock(&jobs->lock);
        free(failure);
        failure = next;
    }
}

void ph_jobs_free_failures(ph_jobs *jobs)
{
    for (unstored_failure *failure = LIST_FIRST(&jobs->unstored_failures), *next; failure;
         failure = next) {
        next = LIST_NEXT(failure, link);
        free(failure);
    }
    LIST_INIT(&jobs->unstored_failures);
}

void ph_jobs_cancel_overdue(ph_jobs *jobs, const char *id)
{
    try_to_store(jobs, id, (job_event){.state = PH_JOB_CANCELLED, .needs_overdue = true});
}

ph_status ph_jobs_cancel(ph_jobs *jobs, const char *id, ph_error *error)
{
    return handle(jobs, id, (job_event){.state = PH_JOB_CANCELLED}, error);
}
