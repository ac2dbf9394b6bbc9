#include "base/clock.h"
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>

const char *const PH_PRIORITY_NAMES[PH_PRIORITY_COUNT] = {"low", "normal", "high", "urgent"};
const char *const PH_STAGE_NAMES[PH_STAGE_COUNT] = {"queued", "filling", "loading", "synthesising",
                                                    "proving"};

/* An ended task's thread never takes the lock again, so it is safe to join with the lock held. */
static void join_ended_tasks(ph_engine *engine)
{
    uint64_t freed = 0;
    for (ph_engine_task **link = &engine->tasks; *link;) {
        ph_engine_task *task = *link;
        if (task->state != PH_TASK_ENDED || task->job->caller_cancels) {
            link = &task->next;
            continue;
        }
        *link = task->next;
        pthread_join(task->thread, NULL);
        task->job->live_tasks--;
        freed += task->result_memory;
        free(task);
    }
    engine->reserved -= freed;
    engine->reserved_for_results -= freed;
    if (freed > 0)
        ph_reschedule(engine);
}

static ph_engine_job *take_ended_job(ph_engine *engine)
{
    for (ph_engine_job **link = &engine->jobs; *link; link = &(*link)->next) {
        ph_engine_job *job = *link;
        if (ph_queued_tasks(job) == 0 && job->live_tasks == 0 && !job->caller_cancels) {
            *link = job->next;
            return job;
        }
    }
    return NULL;
}

/* A cached key outlives the job, so it can be released under the lock. Admission then never sees a
 * key that is busy only because a job that has left the queue is yet to be freed. */
static void release_cached_key(ph_engine *engine, ph_engine_job *job)
{
    if (job->submission.key->is_cached) {
        job->submission.key->references--;
        job->submission.key = NULL;
    }
    if (engine->lacks_memory)
        ph_reschedule(engine);
}

static void finish(ph_engine_job *job)
{
    const ph_submission submission = job->submission;
    const ph_status status = job->unfinished_tasks == 0 ? PH_OK : job->status;
    const ph_error error = job->error;
    const ph_times times = job->unreported;
    ph_engine_job_free(job);
    submission.finished(submission.user, status, status == PH_OK ? "" : error.message, &times);
}

/* The supervisor's thread finishes jobs, and admits batches whose time to fill has run out. */
static void *supervise(void *argument)
{
    ph_engine *engine = argument;
    ph_engine_lock(engine);
    while (!engine->is_closing || engine->jobs) {
        join_ended_tasks(engine);
        ph_engine_job *ended = take_ended_job(engine);
        if (ended) {
            release_cached_key(engine, ended);
            ph_engine_unlock(engine);
            finish(ended);
            ph_engine_lock(engine);
        } else if (ph_monotonic_seconds() >= engine->next_deadline) {
            ph_reschedule(engine);
        } else {
            ph_engine_wait(engine, engine->next_deadline);
        }
    }
    ph_engine_unlock(engine);
    return NULL;
}

ph_status ph_engine_create(ph_engine **out, const ph_engine_settings *settings, ph_error *error)
{
    *out = NULL;
    ph_pool *serial_pool = NULL;
    PH_TRY(ph_pool_create(&serial_pool, 1, error));
    ph_engine *engine = malloc(sizeof *engine);
    if (!engine) {
        ph_pool_destroy(serial_pool);
        return ph_fail_memory(error);
    }
    *engine = (ph_engine){.settings = *settings,
                          .serial_pool = serial_pool,
                          .reserved = settings->overhead,
                          .next_deadline = INFINITY};
    engine->settings.batch_size = (unsigned)ph_max(settings->batch_size, 1);
    ph_monotonic_condition_init(&engine->changed);
    pthread_mutex_init(&engine->lock, NULL);
    *out = engine;
    return PH_OK;
}

void ph_engine_set_advisor(ph_engine *engine, ph_limit_advisor *advise, const void *data)
{
    engine->advise = advise;
    engine->advisor_data = data;
}

void ph_engine_destroy(ph_engine *engine)
{
    if (!engine)
        return;
    ph_engine_lock(engine);
    engine->is_closing = true;
    for (ph_engine_job *job = engine->jobs; job; job = job->next)
        ph_cancel_job(job);
    ph_reschedule(engine);
    ph_engine_unlock(engine);
    if (engine->has_supervisor)
        pthread_join(engine->supervisor, NULL);
    if (engine->has_precomputer)
        pthread_join(engine->precomputer, NULL);
    pthread_cond_destroy(&engine->changed);
    pthread_mutex_destroy(&engine->lock);
    ph_pool_destroy(engine->serial_pool);
    free(engine);
}

/* With the lock held. Whatever uses the standby memory ends within seconds, so it is worth waiting
 * for. */
static bool reserve_for_check(ph_engine *engine, uint64_t bytes, ph_deadline standby)
{
    while (!ph_reserve_check(engine, bytes, standby)) {
        if (bytes > ph_standby_size(engine, standby))
            return false;
        ph_engine_wait(engine, INFINITY);
    }
    engine->borrowers++;
    if (bytes > 0)
        ph_await_unmapping(engine, standby);
    return true;
}

static void release_after_check(ph_engine *engine, uint64_t bytes, ph_deadline standby)
{
    ph_engine_lock(engine);
    engine->borrowers--;
    engine->reserved -= bytes;
    engine->reserved_for_checks[standby] -= bytes;
    ph_reschedule(engine);
    ph_engine_unlock(engine);
}

static ph_status find_checking_bytes(uint64_t *bytes, const ph_key *key,
                                     const ph_statement *statement, ph_error *error)
{
    const ph_statement_summary summary = ph_statement_summarize(statement);
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, &summary, 1, error));
    *bytes = memory.checking;
    return PH_OK;
}

ph_status ph_engine_check(const ph_key *key, const ph_statement *statement, ph_error *error)
{
    ph_engine *engine = key->engine;
    const ph_scheme *scheme = key->info.scheme;
    uint64_t bytes = 0;
    PH_TRY(find_checking_bytes(&bytes, key, statement, error));
    ph_engine_lock(engine);
    const bool has_room = reserve_for_check(engine, bytes, scheme->deadline);
    ph_engine_unlock(engine);
    if (!has_room)
        return PH_OK;
    ph_job job = {.pool = engine->serial_pool};
    const ph_status status = scheme->check(key->info.opened, statement, &job);
    if (status != PH_OK)
        *error = job.error;
    release_after_check(engine, bytes, scheme->deadline);
    return status;
}

ph_status ph_engine_verify(const ph_key *key, const ph_statement *statement, unsigned partition,
                           const ph_result *result, ph_error *error)
{
    enum { BYTES_PER_JSON_BYTE = 20 }; /* A number such as "1" takes about 100 bytes in a tree. */
    ph_engine *engine = key->engine;
    const ph_scheme *scheme = key->info.scheme;
    if (!scheme->verify_result)
        return PH_OK;
    uint64_t bytes = 0;
    ph_error ignored; /* The estimate fails without a generator, but verifying needs none. */
    find_checking_bytes(&bytes, key, statement, &ignored);
    ph_engine_lock(engine);
    const uint64_t budget = engine->settings.budget;
    const uint64_t room =
        budget - ph_min(budget, ph_bytes_alone_for(key, 0) + ph_busy_key_bytes(key));
    /* The job was accepted, so a result that needs more than there is waits only to be alone. */
    bytes = ph_min(room, bytes + BYTES_PER_JSON_BYTE * strlen(result->public_json));
    const bool has_room = reserve_for_check(engine, bytes, scheme->deadline);
    ph_engine_unlock(engine);
    if (!has_room)
        return ph_fail(error, PH_NO_SPACE, "there is no memory free to verify a result now");
    ph_job job = {.pool = engine->serial_pool};
    const ph_status status =
        scheme->verify_result(key->info.opened, statement, partition, result, &job);
    if (status != PH_OK)
        *error = job.error;
    release_after_check(engine, bytes, scheme->deadline);
    return status;
}

ph_status ph_engine_pick_key(ph_key_choice *choice, ph_engine *engine, ph_statement *statement,
                             ph_error *error)
{
    const uint64_t bytes = statement->scheme->picking_bytes(statement->input.size);
    ph_engine_lock(engine);
    if (engine->settings.overhead + bytes > engine->settings.budget) {
        const ph_status refusal =
            ph_refuse_for_memory(engine, engine->settings.overhead + bytes, 0, error);
        ph_engine_unlock(engine);
        return refusal;
    }
    const ph_deadline standby = ph_standby_for_reading(engine, bytes);
    const bool has_room = reserve_for_check(engine, bytes, standby);
    ph_engine_unlock(engine);
    if (!has_room)
        return ph_fail(error, PH_NO_SPACE,
                       "there is no memory free to read the input now. Try again later.");
    ph_job job = {.pool = engine->serial_pool};
    const ph_status status = statement->scheme->pick_key(choice, statement, &job);
    if (status != PH_OK)
        *error = job.error;
    release_after_check(engine, bytes, standby);
    return status;
}

static ph_status start_supervisor(ph_engine *engine, ph_error *error)
{
    const int code =
        engine->has_supervisor ? 0 : ph_start_thread(&engine->supervisor, supervise, engine);
    engine->has_supervisor = code == 0;
    if (code == 0)
        return PH_OK;
    ph_error_set_system(error, code, "start", "the engine's thread");
    return PH_NO_MEMORY;
}

ph_status ph_enqueue(ph_engine *engine, ph_ticket *ticket, ph_engine_job *job, ph_error *error)
{
    ph_engine_lock(engine);
    const ph_status status = job->caller_cancels ? PH_OK : start_supervisor(engine, error);
    if (status == PH_OK) {
        *ticket = job->ticket = ++engine->counter;
        job->is_lean = ph_bytes_alone(job) > engine->settings.budget;
        if (ph_deadline_of(job) == PH_DEADLINE_IN_SECONDS)
            job->memory =
                (ph_task_memory){.witness = job->memory.witness + ph_proving_bytes_of(job)};
        ph_engine_job **last = &engine->jobs;
        while (*last)
            last = &(*last)->next;
        *last = job;
        if (engine->is_closing)
            ph_cancel_job(job);
        ph_reschedule(engine);
    }
    ph_engine_unlock(engine);
    return status;
}

ph_status ph_engine_submit(ph_engine *engine, ph_ticket *ticket, const ph_submission *submission,
                           ph_error *error)
{
    ph_engine_job *job = NULL;
    PH_TRY(ph_engine_job_create(&job, submission, error));
    const ph_status status = ph_enqueue(engine, ticket, job, error);
    if (status != PH_OK)
        ph_engine_job_free(job);
    return status;
}

void ph_engine_cancel(ph_engine *engine, ph_ticket ticket)
{
    ph_engine_lock(engine);
    for (ph_engine_job *job = engine->jobs; job; job = job->next) {
        if (job->ticket == ticket)
            ph_cancel_job(job);
    }
    ph_reschedule(engine);
    ph_engine_unlock(engine);
}

bool ph_engine_has_room(ph_engine *engine)
{
    ph_engine_lock(engine);
    size_t queued = 0;
    for (const ph_engine_job *job = engine->jobs; job; job = job->next)
        queued += ph_queued_tasks(job);
    const bool has_room = queued < engine->settings.batch_size && !engine->lacks_memory &&
                          ph_pipeline_has_room(engine, NULL, PH_LOW);
    ph_engine_unlock(engine);
    return has_room;
}

ph_engine_state ph_engine_inspect(ph_engine *engine)
{
    ph_engine_lock(engine);
    ph_engine_state state = engine->totals;
    state.budget = engine->settings.budget;
    state.reserved = engine->reserved;
    state.set_aside = ph_set_aside(engine);
    state.devices = ph_device_count(engine);
    for (const ph_key *key = engine->keys; key; key = key->next) {
        state.resident_key_bytes += key->place == PH_RESIDENT ? key->info.file_bytes : 0;
        state.precomputed_bytes += key->copies.size;
        state.busy_keys += !ph_is_idle_key(key);
    }
    for (const ph_engine_job *job = engine->jobs; job; job = job->next)
        state.queued[job->submission.priority] += job->queued_partitions;
    for (const ph_engine_task *task = engine->tasks; task; task = task->next)
        state.admitted += ph_is_active(task) ? task->partitions.count : 0;
    ph_engine_unlock(engine);
    return state;
}
