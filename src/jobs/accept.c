/* Storing a new job, and handing a stored one to the runner. */
#include "jobs/internal.h"

#include "base/memory.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

ph_status ph_jobs_find_request(ph_jobs *jobs, ph_job_record *earlier, const char *request_key,
                               ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_find_request(&jobs->store, earlier, request_key, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

ph_status ph_record_plan(ph_job_record *record, const ph_key *key, const ph_statement *statement,
                         ph_error *error)
{
    const ph_key_info *info = ph_key_describe(key);
    ph_task_plan plan;
    PH_TRY(ph_plan_tasks(&plan, info->opened, statement, error));
    assert(strlen(statement->kind) < sizeof record->kind);
    record->scheme = info->scheme;
    memcpy(record->fingerprint, info->fingerprint, sizeof record->fingerprint);
    snprintf(record->kind, sizeof record->kind, "%s", statement->kind);
    record->partitions = plan.partitions;
    record->result_bytes = plan.partitions * info->properties.result_bytes;
    return PH_OK;
}

static ph_status start(ph_jobs *jobs, ph_dispatch *dispatch, bool *is_proved, ph_error *error)
{
    const ph_key_info *key = ph_key_describe(dispatch->key);
    PH_TRY(ph_plan_tasks(&dispatch->plan, key->opened, dispatch->statement, error));
    if (dispatch->is_recovered) {
        pthread_mutex_lock(&jobs->lock);
        const ph_status status = ph_store_list_proved(
            &jobs->store, is_proved, dispatch->plan.partitions, dispatch->id, error);
        pthread_mutex_unlock(&jobs->lock);
        PH_TRY(status);
    }
    if (key->scheme->has_costly_combine)
        PH_TRY(ph_jobs_expect_combine(jobs, dispatch, error));
    return jobs->runner->start(jobs->runner, dispatch, error);
}

void ph_jobs_dispatch(ph_jobs *jobs, const ph_job_record *record, ph_key *key,
                      ph_statement *statement, bool is_recovered)
{
    bool *is_proved = calloc(record->partitions, sizeof *is_proved);
    ph_dispatch dispatch = {.id = record->id,
                            .circuit = record->circuit,
                            .key = key,
                            .statement = statement,
                            .priority = record->priority,
                            .is_proved = is_proved,
                            .is_recovered = is_recovered};
    ph_error error;
    const ph_status status =
        is_proved ? start(jobs, &dispatch, is_proved, &error) : ph_fail_memory(&error);
    free(is_proved);
    if (status != PH_OK)
        ph_jobs_fail(jobs, record->id, status, &error);
    else if (!ph_jobs_is_live(jobs, record->id)) /* It may have ended before the runner had it. */
        jobs->runner->end(jobs->runner, record->id);
}

static ph_status insert_record(ph_store *store, void *record, ph_error *error)
{
    return ph_store_insert(store, record, error);
}

static ph_status insert(ph_jobs *jobs, ph_job_record *earlier, const ph_job_record *record,
                        ph_error *error)
{
    PH_TRY(ph_store_find_request(&jobs->store, earlier, record->request_key, error));
    if (earlier->id[0])
        return PH_OK;
    PH_TRY(ph_jobs_check_room_locked(jobs, record->scheme, error));
    PH_TRY(ph_jobs_claim(jobs, record, error));
    const ph_status status = ph_jobs_write(jobs, insert_record, (void *)record, 0, error);
    if (status != PH_OK) {
        ph_jobs_drop_claim(jobs, record->id);
        return status;
    }
    jobs->tally.accepted++;
    ph_jobs_scheme_tally(jobs, record->scheme)->accepted++;
    ph_history_count_accepted(&jobs->history, record);
    ph_jobs_count_in(jobs, record);
    return PH_OK;
}

ph_status ph_jobs_accept(ph_jobs *jobs, ph_job_record *earlier, const ph_job_record *record,
                         ph_key *key, ph_statement *statement, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = insert(jobs, earlier, record, error);
    pthread_mutex_unlock(&jobs->lock);
    if (status == PH_OK && !earlier->id[0])
        ph_jobs_dispatch(jobs, record, key, statement, false);
    return status;
}
