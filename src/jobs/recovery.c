/* Resumes the jobs that an earlier process left.
 *
 * One of them may be what killed it. A job that was running at several deaths is a suspect, and
 * runs before the other leftovers and without them, so that they do not share its blame. After
 * several more it fails. */
#include "jobs/jobs_private.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEATHS_TO_SUSPECT = 3, DEATHS_TO_FAIL = 10 };

static ph_status add_leftover(void *user, const ph_job_record *record, ph_error *error)
{
    ph_jobs *jobs = user;
    ph_leftovers *leftovers = &jobs->leftovers;
    if (leftovers->count == leftovers->capacity) {
        const size_t capacity = 2 * leftovers->capacity + 64;
        ph_leftover *grown = reallocarray(leftovers->items, capacity, sizeof *grown);
        if (!grown)
            return ph_fail_memory(error);
        leftovers->items = grown;
        leftovers->capacity = capacity;
    }
    ph_leftover *item = &leftovers->items[leftovers->count++];
    memcpy(item->id, record->id, sizeof item->id);
    item->is_suspect = record->interruptions >= DEATHS_TO_SUSPECT;
    jobs->tally.in_state[record->state]++;
    return PH_OK;
}

ph_status ph_jobs_find_leftovers(ph_jobs *jobs, ph_error *error)
{
    /* A farm's jobs run elsewhere, and went on without their front. */
    if (!jobs->host->settings->nats.url)
        PH_TRY(ph_store_requeue(&jobs->store, true, error));
    PH_TRY(ph_store_visit_live(&jobs->store, SIZE_MAX, add_leftover, jobs, error));
    ph_state_sweep(jobs->state, ph_jobs_is_live, jobs);
    const size_t count = jobs->leftovers.count;
    if (count > 0)
        ph_log("resuming %s job%s", PH_COUNT(count), PH_PLURAL(count));
    return PH_OK;
}

/* Partitions that were proved with two keys would not make one proof. */
static ph_status adopt_key(ph_jobs *jobs, ph_job_record *record, const ph_key *key, ph_error *error)
{
    const ph_key_about *about = ph_key_describe(key);
    if (about->scheme != record->scheme)
        return ph_fail(error, PH_BAD_INPUT, "%s was a %s circuit, and is now a %s one",
                       record->circuit, record->scheme->name, about->scheme->name);
    if (strcmp(about->fingerprint, record->fingerprint) == 0)
        return PH_OK;
    ph_record_use_key(record, key);
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_change_key(&jobs->store, record, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

static ph_status restart(ph_jobs *jobs, ph_key **key, int *input, const char *id, ph_error *error)
{
    ph_job_record record;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_find(&jobs->store, &record, id, error);
    pthread_mutex_unlock(&jobs->lock);
    if (status != PH_OK || !ph_record_is_live(&record))
        return status;
    if (record.interruptions >= DEATHS_TO_FAIL)
        return ph_fail(error, PH_BAD_INPUT,
                       "the service died %u times while running this job. If it was killed for "
                       "lack of memory, lower --memory-limit.",
                       record.interruptions);
    PH_TRY(ph_keyring_find(jobs->host->keys, key, record.circuit, error));
    PH_TRY(adopt_key(jobs, &record, *key, error));
    PH_TRY(ph_state_open_input(jobs->state, input, id, error));
    ph_jobs_dispatch(jobs, &record, *key, *input, true);
    return PH_OK;
}

static void resume(ph_jobs *jobs, const char *id)
{
    ph_key *key = NULL;
    int input = -1;
    ph_error error;
    if (restart(jobs, &key, &input, id, &error) != PH_OK) {
        ph_error_prefix(&error, "cannot resume the job after a restart: ");
        ph_jobs_fail(jobs, id, error.message);
    }
    if (input >= 0)
        close(input);
    ph_key_release(key);
}

/* Says whether a suspect is running. */
static bool try_suspects(ph_jobs *jobs)
{
    ph_leftovers *leftovers = &jobs->leftovers;
    while (!leftovers->running_alone || !ph_jobs_is_live(jobs, leftovers->running_alone)) {
        if (leftovers->cursor == leftovers->count)
            return false;
        const ph_leftover *item = &leftovers->items[leftovers->cursor++];
        leftovers->running_alone = item->is_suspect ? item->id : NULL;
        if (item->is_suspect)
            resume(jobs, item->id);
    }
    return true;
}

void ph_jobs_resume_leftovers(ph_jobs *jobs)
{
    ph_leftovers *leftovers = &jobs->leftovers;
    if (try_suspects(jobs))
        return;
    for (size_t i = 0; i < leftovers->count; i++) {
        if (!leftovers->items[i].is_suspect)
            resume(jobs, leftovers->items[i].id);
    }
    free(leftovers->items);
    *leftovers = (ph_leftovers){0};
}
