/* Starts jobs again: those that an earlier process left, and those whose key has been replaced.
 *
 * A job may have made the earlier process crash. So a job that was running at several crashes runs
 * alone, before the other recovered jobs, and another crash then counts only against it. After
 * several more, it fails. */
#include "jobs/internal.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CRASHES_TO_RUN_ALONE = 3, CRASHES_TO_FAIL = 10 };

static ph_status add_job(void *user, const ph_job_record *record, ph_error *error)
{
    ph_jobs *jobs = user;
    ph_recovery *recovery = &jobs->recovery;
    if (recovery->count == recovery->capacity) {
        const size_t capacity = 2 * recovery->capacity + 64;
        ph_recovered_job *grown = reallocarray(recovery->items, capacity, sizeof *grown);
        if (!grown)
            return ph_fail_memory(error);
        recovery->items = grown;
        recovery->capacity = capacity;
    }
    ph_recovered_job *item = &recovery->items[recovery->count++];
    memcpy(item->id, record->id, sizeof item->id);
    item->must_run_alone = record->crashes >= CRASHES_TO_RUN_ALONE;
    ph_jobs_count_in(jobs, record);
    ph_jobs_note_waits(jobs, record);
    ph_key *key = NULL;
    ph_error ignored; /* The job fails when it is resumed. */
    const bool has_key =
        ph_keyring_find(jobs->host->keys, &key, record->circuit, &ignored) == PH_OK;
    ph_jobs_reclaim(jobs, record->id,
                    has_key ? record->partitions * ph_key_describe(key)->properties.result_bytes
                            : 0);
    ph_key_release(key);
    return PH_OK;
}

ph_status ph_jobs_begin_recovery(ph_jobs *jobs, ph_error *error)
{
    const ph_requeue requeue = {.is_proving_remote = jobs->runner->is_remote, .has_crashed = true};
    PH_TRY(ph_jobs_requeue(jobs, requeue, error));
    PH_TRY(ph_store_visit_live(&jobs->store, SIZE_MAX, add_job, jobs, error));
    ph_state_sweep(jobs->state, ph_jobs_is_live, jobs);
    ph_jobs_restore_reserve(jobs);
    const size_t count = jobs->recovery.count;
    if (count > 0)
        ph_log("resuming %s job%s", PH_COUNT(count), PH_PLURAL(count));
    return PH_OK;
}

static ph_status find_key(ph_key **key, const ph_host *host, const ph_job_record *record,
                          ph_error *error)
{
    const ph_status status = ph_keyring_find(host->keys, key, record->circuit, error);
    if (status != PH_OK)
        return status == PH_NOT_FOUND ? PH_BAD_KEY : status;
    const ph_scheme *scheme = ph_key_describe(*key)->scheme;
    if (scheme == record->scheme)
        return PH_OK;
    ph_key_release(*key);
    return ph_fail(error, PH_BAD_KEY, "%s was a %s circuit, and is now a %s one", record->circuit,
                   record->scheme->name, scheme->name);
}

/* The input was parsed when the job was accepted, so a failure now is not the input's fault. */
static ph_status parse_input(ph_statement **statement, const ph_jobs *jobs,
                             const ph_job_record *record, const ph_key *key, ph_error *error)
{
    int input = -1;
    PH_TRY(ph_state_open_input(jobs->state, &input, record->id, error));
    const ph_status status =
        ph_host_parse(statement, jobs->host, record->circuit, key, input, error);
    close(input);
    return ph_fault_of(status) == PH_INPUT_FAULT ? PH_IO_ERROR : status;
}

static ph_status change_key(ph_store *store, void *record, ph_error *error)
{
    return ph_store_change_key(store, record, error);
}

/* If the key was replaced, the job starts again, because partitions that were proved under two
 * keys would not make one proof. */
static ph_status plan_again(ph_jobs *jobs, ph_job_record *record, const ph_key *key,
                            const ph_statement *statement, ph_error *error)
{
    const ph_job_record stored = *record;
    PH_TRY(ph_record_plan(record, key, statement, error));
    if (strcmp(record->kind, stored.kind) != 0)
        return ph_fail(error, PH_IO_ERROR, "the stored input is damaged");
    if (strcmp(record->fingerprint, stored.fingerprint) == 0 &&
        record->partitions == stored.partitions)
        return PH_OK;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_jobs_write(jobs, change_key, record, 0, error);
    if (status == PH_OK && json_object_get(jobs->claims.by_id, record->id)) /* It may have ended. */
        ph_jobs_reclaim(jobs, record->id, record->result_bytes);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

static ph_status restart(ph_jobs *jobs, const char *id, ph_error *error)
{
    ph_job_record record;
    PH_TRY(ph_jobs_find(jobs, &record, id, error));
    if (!ph_record_is_live(&record))
        return PH_OK;
    if (record.crashes >= CRASHES_TO_FAIL)
        return ph_fail(error, PH_IO_ERROR,
                       "the service died %u times while running this job. If it was killed for "
                       "lack of memory, lower --memory-limit.",
                       record.crashes);
    ph_key *key = NULL;
    ph_statement *statement = NULL;
    PH_TRY(find_key(&key, jobs->host, &record, error));
    ph_status status = parse_input(&statement, jobs, &record, key, error);
    if (status == PH_OK)
        status = plan_again(jobs, &record, key, statement, error);
    if (status == PH_OK)
        ph_jobs_dispatch(jobs, &record, key, statement, true);
    ph_statement_release(statement);
    ph_key_release(key);
    return status;
}

static void resume(ph_jobs *jobs, const char *id)
{
    ph_error error;
    const ph_status status = restart(jobs, id, &error);
    if (status == PH_OK)
        return;
    ph_error_prefix(&error, "cannot resume the job after a restart: ");
    ph_jobs_fail(jobs, id, status, &error);
}

/* Resumes the jobs that must run alone, one at a time. Returns whether one is still running. */
static bool resume_lone_jobs(ph_jobs *jobs)
{
    ph_recovery *recovery = &jobs->recovery;
    while (!recovery->running_alone || !ph_jobs_is_live(jobs, recovery->running_alone)) {
        if (recovery->cursor == recovery->count)
            return false;
        const ph_recovered_job *item = &recovery->items[recovery->cursor++];
        recovery->running_alone = item->must_run_alone ? item->id : NULL;
        if (item->must_run_alone)
            resume(jobs, item->id);
    }
    return true;
}

/* An earlier process may have had a higher limit on open files. */
static bool can_resume_another(ph_jobs *jobs)
{
    const ph_tally tally = ph_jobs_tally(jobs);
    const uint64_t live = ph_tally_live(&tally),
                   waiting = jobs->recovery.count - jobs->recovery.next;
    return ph_jobs_has_descriptors(jobs, live - ph_min(live, waiting));
}

void ph_jobs_advance_recovery(ph_jobs *jobs)
{
    ph_recovery *recovery = &jobs->recovery;
    if (resume_lone_jobs(jobs))
        return;
    for (; recovery->next < recovery->count; recovery->next++) {
        if (!can_resume_another(jobs))
            return;
        if (!recovery->items[recovery->next].must_run_alone)
            resume(jobs, recovery->items[recovery->next].id);
    }
    free(recovery->items);
    *recovery = (ph_recovery){0};
}

/* The input suited the key that it was accepted with, so a failure now is the new key's fault. */
static ph_status restart_under(ph_jobs *jobs, ph_job_record *record, ph_key *key, int input,
                               ph_error *error)
{
    ph_statement *statement = NULL;
    ph_status status = ph_host_parse(&statement, jobs->host, record->circuit, key, input, error);
    if (status == PH_OK)
        status = ph_engine_check(key, statement, error);
    if (status == PH_OK)
        status = plan_again(jobs, record, key, statement, error);
    if (status == PH_OK)
        ph_jobs_dispatch(jobs, record, key, statement, true);
    ph_statement_release(statement);
    return ph_fault_of(status) == PH_INPUT_FAULT ? PH_BAD_KEY : status;
}

bool ph_jobs_change_key(void *user, const char *id, const ph_key *old, const ph_statement *parsed)
{
    ph_jobs *jobs = user;
    ph_job_record record;
    ph_key *key = NULL;
    ph_error error;
    if (ph_jobs_find(jobs, &record, id, &error) != PH_OK || !ph_record_is_live(&record) ||
        find_key(&key, jobs->host, &record, &error) != PH_OK)
        return false;
    const bool is_new = key != old;
    const ph_status status =
        is_new ? restart_under(jobs, &record, key, parsed->input.descriptor, &error) : PH_OK;
    ph_key_release(key);
    if (ph_fault_of(status) == PH_KEY_FAULT) {
        ph_error_prefix(&error, "the job's key was replaced by one that does not suit it: ");
        ph_jobs_fail(jobs, id, status, &error);
        return true;
    }
    if (is_new && status == PH_OK)
        ph_log("job %.*s starts again, because the key of %s was replaced", PH_SHOWN_ID_LENGTH, id,
               record.circuit);
    return is_new && status == PH_OK;
}
