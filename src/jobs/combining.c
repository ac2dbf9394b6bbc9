/* The last step of a job whose scheme has a costly `combine`. It runs in this process's engine,
 * wherever the partitions were proved, because their results are in this process's store. */
#include "jobs/internal.h"

#include "base/memory.h"
#include "jobs/local_runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ph_pending_combine {
    LIST_ENTRY(ph_pending_combine) link;
    char id[PH_ID_LENGTH + 1];
    ph_dispatch dispatch; /* It holds a reference to the key, and one to the statement. */
    bool is_flagged;      /* The job's record must be looked at again. */
    bool is_started;
    atomic_bool is_replaced; /* The job has started again under another key. */
} ph_pending_combine;

ph_status ph_jobs_expect_combine(ph_jobs *jobs, const ph_dispatch *dispatch, ph_error *error)
{
    ph_pending_combine *pending = malloc(sizeof *pending);
    if (!pending)
        return ph_fail_memory(error);
    *pending =
        (ph_pending_combine){.dispatch = {.id = pending->id,
                                          .key = ph_key_retain(dispatch->key),
                                          .statement = ph_statement_retain(dispatch->statement),
                                          .priority = dispatch->priority,
                                          .plan = dispatch->plan},
                             .is_flagged = true};
    snprintf(pending->id, sizeof pending->id, "%s", dispatch->id);
    pthread_mutex_lock(&jobs->lock);
    for (ph_pending_combine *other = LIST_FIRST(&jobs->pending_combines); other;
         other = LIST_NEXT(other, link))
        other->is_replaced |= strcmp(other->id, pending->id) == 0;
    LIST_INSERT_HEAD(&jobs->pending_combines, pending, link);
    pthread_mutex_unlock(&jobs->lock);
    return PH_OK;
}

void ph_jobs_flag_combine(ph_jobs *jobs, const char *id)
{
    for (ph_pending_combine *pending = LIST_FIRST(&jobs->pending_combines); pending;
         pending = LIST_NEXT(pending, link))
        pending->is_flagged |= strcmp(pending->id, id) == 0;
}

static void discard(ph_jobs *jobs, ph_pending_combine *pending)
{
    pthread_mutex_lock(&jobs->lock);
    LIST_REMOVE(pending, link);
    pthread_mutex_unlock(&jobs->lock);
    ph_statement_release(pending->dispatch.statement);
    ph_key_release(pending->dispatch.key);
    free(pending);
}

static ph_status start(ph_jobs *jobs, ph_pending_combine *pending, const ph_job_record *record,
                       ph_error *error)
{
    ph_result *parts = NULL;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_read_parts(&jobs->store, &parts, record, error);
    pthread_mutex_unlock(&jobs->lock);
    PH_TRY(status);
    PH_TRY(ph_local_runner_combine(jobs->combiner, &pending->dispatch, parts, error));
    pending->is_started = true;
    return PH_OK;
}

/* Returns false if the store failed, so that this must be tried again later. */
static bool advance(ph_jobs *jobs, ph_pending_combine *pending)
{
    ph_job_record record;
    ph_error error;
    if (ph_jobs_find(jobs, &record, pending->id, &error) != PH_OK)
        return false;
    if (!ph_record_is_live(&record)) {
        jobs->combiner->end(jobs->combiner, pending->id);
        discard(jobs, pending);
        return true;
    }
    if (pending->is_started || pending->is_replaced || record.proved < record.partitions)
        return true;
    const ph_status status = start(jobs, pending, &record, &error);
    if (status != PH_OK)
        ph_jobs_fail(jobs, pending->id, status, &error);
    return true;
}

/* Only this thread removes entries, so `next` stays valid while the lock is released. */
void ph_jobs_advance_combines(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    for (ph_pending_combine *pending = LIST_FIRST(&jobs->pending_combines), *next; pending;
         pending = next) {
        next = LIST_NEXT(pending, link);
        if (!pending->is_flagged)
            continue;
        pending->is_flagged = false;
        pthread_mutex_unlock(&jobs->lock);
        const bool must_retry = !advance(jobs, pending);
        pthread_mutex_lock(&jobs->lock);
        if (must_retry)
            pending->is_flagged = true;
    }
    pthread_mutex_unlock(&jobs->lock);
}

void ph_jobs_free_combines(ph_jobs *jobs)
{
    for (ph_pending_combine *pending = LIST_FIRST(&jobs->pending_combines), *next; pending;
         pending = next) {
        next = LIST_NEXT(pending, link);
        discard(jobs, pending);
    }
}
