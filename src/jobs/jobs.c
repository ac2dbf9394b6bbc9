#include "jobs/internal.h"

#include "base/memory.h"
#include "jobs/local_runner.h"

#include <stdlib.h>

static void free_jobs(ph_jobs *jobs)
{
    ph_jobs_free_combines(jobs);
    ph_jobs_free_failures(jobs);
    ph_store_close(&jobs->store);
    ph_disk_destroy(&jobs->disk);
    json_decref(jobs->claims.by_id);
    json_decref(jobs->unfetched);
    json_decref(jobs->abandoned);
    free(jobs->scheme_tallies);
    free(jobs->recovery.items);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}

/* The combiner goes first, because its events call the other runner. */
static void destroy_runners(ph_jobs *jobs)
{
    if (jobs->combiner)
        jobs->combiner->destroy(jobs->combiner);
    jobs->runner->destroy(jobs->runner);
}

/* Null gives the number of schemes. */
static size_t index_of_scheme(const ph_jobs *jobs, const ph_scheme *scheme)
{
    size_t index = 0;
    while (jobs->host->schemes[index] && jobs->host->schemes[index] != scheme)
        index++;
    return index;
}

static ph_status start(ph_jobs *jobs, ph_error *error)
{
    const ph_runner_events events = ph_jobs_events(jobs);
    jobs->abandoned = json_object();
    jobs->scheme_tallies = calloc(index_of_scheme(jobs, NULL) + 1, sizeof(ph_tally));
    jobs->claims.by_id = jobs->state->database ? json_object() : NULL;
    if (!jobs->abandoned || !jobs->scheme_tallies || (jobs->state->database && !jobs->claims.by_id))
        return ph_fail_memory(error);
    jobs->is_starting = true;
    PH_TRY(ph_jobs_open_store(jobs, error));
    PH_TRY(ph_jobs_begin_recovery(jobs, error));
    jobs->is_starting = false;
    PH_TRY(ph_local_runner_create(&jobs->combiner, jobs->host->engine, error));
    PH_TRY(jobs->combiner->attach(jobs->combiner, jobs->store.name, events, error));
    return jobs->runner->attach(jobs->runner, jobs->store.name, events, error);
}

ph_status ph_jobs_create(ph_jobs **out, const ph_jobs_settings *settings, const ph_host *host,
                         ph_state *state, ph_runner *runner, ph_error *error)
{
    ph_jobs *jobs = malloc(sizeof *jobs);
    if (!jobs) {
        runner->destroy(runner);
        return ph_fail_memory(error);
    }
    *jobs = (ph_jobs){.settings = *settings, .host = host, .state = state, .runner = runner};
    pthread_mutex_init(&jobs->lock, NULL);
    ph_disk_init(&jobs->disk, state->reserve);
    const ph_status status = start(jobs, error);
    if (status != PH_OK) {
        destroy_runners(jobs);
        free_jobs(jobs);
        return status;
    }
    ph_jobs_maintain(jobs);
    *out = jobs;
    return PH_OK;
}

static ph_status requeue(ph_store *store, void *how, ph_error *error)
{
    return ph_store_requeue(store, *(const ph_requeue *)how, error);
}

ph_status ph_jobs_requeue(ph_jobs *jobs, ph_requeue how, ph_error *error)
{
    return ph_jobs_write(jobs, requeue, &how, 0, error);
}

void ph_jobs_destroy(ph_jobs *jobs)
{
    if (!jobs)
        return;
    const ph_requeue how = {.is_proving_remote = jobs->runner->is_remote};
    destroy_runners(jobs);
    ph_error error;
    ph_jobs_requeue(jobs, how, &error);
    free_jobs(jobs);
}

void ph_jobs_maintain(ph_jobs *jobs)
{
    ph_jobs_maintain_store(jobs);
    ph_jobs_retry_failures(jobs);
    ph_jobs_advance_recovery(jobs);
    ph_jobs_cancel_abandoned(jobs);
    ph_jobs_advance_combines(jobs);
}

ph_status ph_jobs_find(ph_jobs *jobs, ph_job_record *record, const char *id, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_find(&jobs->store, record, id, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

bool ph_jobs_is_live(void *user, const char *id)
{
    ph_job_record record;
    ph_error error;
    return ph_jobs_find(user, &record, id, &error) != PH_OK || ph_record_is_live(&record);
}

ph_status ph_jobs_visit_live(ph_jobs *jobs, size_t most, ph_record_visitor *visit, void *user,
                             ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_visit_live(&jobs->store, most, visit, user, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

ph_tally ph_jobs_tally(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_tally tally = jobs->tally;
    pthread_mutex_unlock(&jobs->lock);
    return tally;
}

ph_tally *ph_jobs_scheme_tally(const ph_jobs *jobs, const ph_scheme *scheme)
{
    return &jobs->scheme_tallies[index_of_scheme(jobs, scheme)];
}

ph_tally ph_jobs_tally_scheme(ph_jobs *jobs, const ph_scheme *scheme)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_tally tally = *ph_jobs_scheme_tally(jobs, scheme);
    pthread_mutex_unlock(&jobs->lock);
    return tally;
}

ph_history *ph_jobs_copy_history(ph_jobs *jobs)
{
    ph_history *copy = malloc(sizeof *copy);
    pthread_mutex_lock(&jobs->lock);
    if (copy)
        *copy = jobs->history;
    pthread_mutex_unlock(&jobs->lock);
    return copy;
}

void ph_jobs_count_in(ph_jobs *jobs, const ph_job_record *record)
{
    jobs->tally.in_state[record->state]++;
    ph_jobs_scheme_tally(jobs, record->scheme)->in_state[record->state]++;
}

const ph_jobs_settings *ph_jobs_settings_of(const ph_jobs *jobs)
{
    return &jobs->settings;
}

bool ph_jobs_run_remotely(const ph_jobs *jobs)
{
    return jobs->runner->is_remote;
}

ph_status ph_jobs_check_workers(ph_jobs *jobs, ph_error *error)
{
    return jobs->runner->check_workers ? jobs->runner->check_workers(jobs->runner, error) : PH_OK;
}

json_t *ph_jobs_list_workers(ph_jobs *jobs)
{
    return jobs->runner->list_workers ? jobs->runner->list_workers(jobs->runner) : json_array();
}

ph_status ph_jobs_check_not_draining(const ph_jobs *jobs, ph_error *error)
{
    if (jobs->is_draining)
        return ph_fail(error, PH_STOPPING, "the service is stopping, and takes no new jobs");
    return PH_OK;
}

void ph_jobs_drain(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->is_draining = true;
    jobs->unfetched = json_object();
    pthread_mutex_unlock(&jobs->lock);
}

bool ph_jobs_has_unfetched(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    const bool has_unfetched = json_object_size(jobs->unfetched) > 0;
    pthread_mutex_unlock(&jobs->lock);
    return has_unfetched;
}
