/* Reading a result from the store in pieces, so that a client costs the same memory whatever the
 * result's size. */
#include "jobs/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ph_status open_result(ph_jobs *jobs, ph_open_result *result, const ph_job_record *record,
                             ph_error *error)
{
    PH_TRY(
        ph_store_read_proof(&jobs->store, &result->proof, &result->proof_size, record->id, error));
    const ph_status status = ph_store_open_public(&jobs->store, &result->handle, record->id, error);
    if (status != PH_OK) {
        free(result->proof);
        *result = (ph_open_result){0};
        return status;
    }
    result->public_size = (uint64_t)sqlite3_blob_bytes(result->handle);
    result->jobs = jobs;
    memcpy(result->id, record->id, sizeof result->id);
    /* A job that is overdue already is not kept, or else overlapping clients could keep it for
     * good. */
    result->kept_from = record->ended_at >= jobs->expired_before ? record->ended_at : INFINITY;
    LIST_INSERT_HEAD(&jobs->open_results, result, link);
    return PH_OK;
}

static ph_status fetch(ph_jobs *jobs, ph_job_record *record, ph_open_result *result, const char *id,
                       ph_error *error)
{
    PH_TRY(ph_store_find(&jobs->store, record, id, error));
    if (!record->id[0])
        return ph_fail(error, PH_NOT_FOUND, "there is no such job, or its result has expired");
    if (jobs->unfetched)
        json_object_del(jobs->unfetched, id);
    return record->state == PH_JOB_DONE ? open_result(jobs, result, record, error) : PH_OK;
}

ph_status ph_jobs_fetch(ph_jobs *jobs, ph_job_record *record, ph_open_result *result,
                        const char *id, ph_error *error)
{
    *result = (ph_open_result){0};
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = fetch(jobs, record, result, id, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

/* The handle stays open between reads, because a new one must find its offset page by page. */
ph_status ph_result_read_public(ph_open_result *result, void *out, uint64_t offset, size_t size,
                                ph_error *error)
{
    ph_jobs *jobs = result->jobs;
    pthread_mutex_lock(&jobs->lock);
    ph_status status = result->handle
                           ? PH_OK
                           : ph_store_open_public(&jobs->store, &result->handle, result->id, error);
    if (status == PH_OK &&
        sqlite3_blob_read(result->handle, out, (int)size, (int)offset) != SQLITE_OK)
        status = ph_sql_fail(jobs->store.database, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

void ph_result_close(ph_open_result *result)
{
    ph_jobs *jobs = result->jobs;
    if (!jobs)
        return;
    pthread_mutex_lock(&jobs->lock);
    LIST_REMOVE(result, link);
    sqlite3_blob_close(result->handle);
    pthread_mutex_unlock(&jobs->lock);
    free(result->proof);
    *result = (ph_open_result){0};
}

void ph_jobs_suspend_reads(ph_jobs *jobs)
{
    for (ph_open_result *each = LIST_FIRST(&jobs->open_results); each;
         each = LIST_NEXT(each, link)) {
        sqlite3_blob_close(each->handle);
        each->handle = NULL;
    }
}

double ph_jobs_spare_open_results(const ph_jobs *jobs, double ended_before)
{
    for (const ph_open_result *each = LIST_FIRST(&jobs->open_results); each;
         each = LIST_NEXT(each, link))
        ended_before = fmin(ended_before, each->kept_from);
    return ended_before;
}

const char *ph_jobs_largest_open_result(const ph_jobs *jobs)
{
    const ph_open_result *largest = NULL;
    for (const ph_open_result *each = LIST_FIRST(&jobs->open_results); each;
         each = LIST_NEXT(each, link)) {
        if (!largest || each->public_size >= largest->public_size)
            largest = each;
    }
    return largest ? largest->id : "";
}
