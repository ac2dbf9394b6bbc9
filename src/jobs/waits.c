/* Waiting for a job to end. */
#include "jobs/internal.h"

#include <string.h>

static void wake(ph_job_wait *wait, bool is_interrupted)
{
    if (wait->is_woken)
        return;
    wait->is_woken = true;
    wait->is_interrupted = is_interrupted;
    wait->wake(wait->user);
}

ph_status ph_jobs_begin_wait(ph_jobs *jobs, ph_job_wait *wait, ph_error *error)
{
    ph_job_record record;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_find(&jobs->store, &record, wait->id, error);
    if (status == PH_OK) {
        wait->is_woken = wait->is_interrupted = false;
        LIST_INSERT_HEAD(&jobs->waits, wait, link);
        ph_jobs_note_waits(jobs, &record);
        if (!ph_record_is_live(&record) || jobs->interrupts_waits)
            wake(wait, ph_record_is_live(&record));
    }
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

ph_status ph_jobs_end_wait(ph_jobs *jobs, ph_job_wait *wait, ph_error *error)
{
    ph_job_record record;
    pthread_mutex_lock(&jobs->lock);
    LIST_REMOVE(wait, link);
    if (!wait->is_woken && ph_store_find(&jobs->store, &record, wait->id, error) == PH_OK)
        ph_jobs_note_waits(jobs, &record);
    pthread_mutex_unlock(&jobs->lock);
    if (!wait->is_interrupted)
        return PH_OK;
    return ph_fail(error, PH_STOPPING, "the service stopped before the job ended. %s",
                   jobs->state->database ? "The job will go on after a restart."
                                         : "Submit it again.");
}

bool ph_jobs_is_awaited(const ph_jobs *jobs, const char *id)
{
    const ph_job_wait *wait = LIST_FIRST(&jobs->waits);
    while (wait && strcmp(wait->id, id) != 0)
        wait = LIST_NEXT(wait, link);
    return wait != NULL;
}

void ph_jobs_wake_waits(ph_jobs *jobs, const char *id)
{
    for (ph_job_wait *wait = LIST_FIRST(&jobs->waits); wait; wait = LIST_NEXT(wait, link)) {
        if (strcmp(wait->id, id) == 0)
            wake(wait, false);
    }
}

size_t ph_jobs_count_waits(ph_jobs *jobs)
{
    size_t count = 0;
    pthread_mutex_lock(&jobs->lock);
    for (const ph_job_wait *wait = LIST_FIRST(&jobs->waits); wait; wait = LIST_NEXT(wait, link))
        count++;
    pthread_mutex_unlock(&jobs->lock);
    return count;
}

void ph_jobs_interrupt_waits(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->interrupts_waits = true;
    for (ph_job_wait *wait = LIST_FIRST(&jobs->waits); wait; wait = LIST_NEXT(wait, link))
        wake(wait, true);
    pthread_mutex_unlock(&jobs->lock);
}
