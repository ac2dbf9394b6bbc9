/* Cancels jobs that exist only for their waiting clients, once those have been gone for a while.
 * The delay lets a client that timed out, or lost its connection, send the request again. */
#include "jobs/internal.h"

#include "base/clock.h"

#include <stdio.h>

void ph_jobs_note_waits(ph_jobs *jobs, const ph_job_record *record)
{
    if (ph_record_is_live(record) && record->linger > 0 && !ph_jobs_is_awaited(jobs, record->id))
        json_object_set_new(jobs->abandoned, record->id,
                            json_real(ph_monotonic_seconds() + record->linger));
    else
        json_object_del(jobs->abandoned, record->id);
}

bool ph_jobs_is_overdue(const ph_jobs *jobs, const char *id)
{
    const json_t *due = json_object_get(jobs->abandoned, id);
    return due && json_real_value(due) <= ph_monotonic_seconds();
}

static ph_status clear_linger(ph_store *store, void *id, ph_error *error)
{
    return ph_store_clear_linger(store, id, error);
}

static ph_status join(ph_jobs *jobs, ph_job_record *record, double linger, ph_error *error)
{
    const ph_job_record found = *record;
    if (linger == 0)
        PH_TRY(ph_jobs_write(jobs, clear_linger, record->id, 0, error));
    PH_TRY(ph_store_find(&jobs->store, record, found.id, error));
    if (!record->id[0]) /* It has ended and expired in the meantime. */
        *record = found;
    else
        ph_jobs_note_waits(jobs, record);
    return PH_OK;
}

ph_status ph_jobs_join(ph_jobs *jobs, ph_job_record *record, double linger, ph_error *error)
{
    if (!ph_record_is_live(record) || record->linger == 0)
        return PH_OK;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = join(jobs, record, linger, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

/* It cancels one job in each call, so that a store which cannot be written does not hold it up. */
void ph_jobs_cancel_abandoned(ph_jobs *jobs)
{
    char overdue[PH_ID_LENGTH + 1] = "";
    pthread_mutex_lock(&jobs->lock);
    for (void *entry = json_object_iter(jobs->abandoned); entry && !*overdue;
         entry = json_object_iter_next(jobs->abandoned, entry)) {
        if (ph_jobs_is_overdue(jobs, json_object_iter_key(entry)))
            snprintf(overdue, sizeof overdue, "%s", json_object_iter_key(entry));
    }
    pthread_mutex_unlock(&jobs->lock);
    if (*overdue)
        ph_jobs_cancel_overdue(jobs, overdue);
}
