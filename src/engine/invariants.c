/* What holds whenever the engine's lock is released. */
#include "engine/state.h"

#include <assert.h>

#ifdef NDEBUG

void ph_check_invariants(const ph_engine *engine)
{
    (void)engine;
}

#else

/* Returns what the keys have reserved. */
static uint64_t check_keys(const ph_engine *engine)
{
    uint64_t reserved = 0;
    for (const ph_key *key = engine->keys; key; key = key->next) {
        size_t tasks = 0;
        for (const ph_engine_task *task = engine->tasks; task; task = task->next)
            tasks += ph_is_active(task) && task->job->submission.key == key;
        assert(key->references > 0 && !key->is_closed);
        assert(key->users >= tasks && key->users <= tasks + engine->borrowers);
        assert((key->place == PH_RESIDENT) == (key->bytes.data != NULL));
        assert(key->place != PH_BEING_LOADED || key->users > 0);
        assert(!key->is_on_standby || key->info.scheme->deadline != PH_NO_DEADLINE);
        assert(!ph_is_pinned(key) || !key->evicts_when_idle);
        assert((key->copies_bytes > 0) == (key->copies.data || engine->key_being_copied == key));
        reserved += key->info.properties.open_bytes + key->copies_bytes;
        reserved += key->place == PH_ON_DISK ? 0 : ph_key_footprint(key);
    }
    return reserved;
}

/* Returns what the tasks have reserved for their witnesses. */
static uint64_t check_tasks(const ph_engine *engine)
{
    uint64_t witnesses = 0, proofs = 0;
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        const ph_engine_job *job = task->job;
        assert(job->live_tasks > 0);
        assert((task->state == PH_TASK_PROVING) == task->holds_proving_memory);
        assert(ph_deadline_of(job) != PH_DEADLINE_IN_SECONDS || ph_proving_bytes_of(job) == 0);
        assert(!task->is_sharing || !ph_is_active(task) || job->needs_sharing);
        assert(!task->next || task->next->batch <= task->batch);
        witnesses += ph_is_active(task) ? job->memory.witness : 0;
        proofs += task->holds_proving_memory ? ph_proving_bytes_of(job) : 0;
    }
    assert(proofs == engine->reserved_for_proving);
    return witnesses;
}

/* A paused task always has a running one to wait for, and a deadline never waits for a later one.
 */
static void check_preemption(const ph_engine_task *task)
{
    const ph_deadline deadline = ph_deadline_of(task->job);
    bool has_running_cause = false;
    for (const ph_engine_task *other = task->engine->tasks; other; other = other->next) {
        const bool is_running =
            !other->is_paused && ph_is_active(other) && other->state != PH_TASK_READY;
        has_running_cause |= is_running && ph_deadline_of(other->job) >= deadline &&
                             ph_rank(other->job) > ph_rank(task->job);
    }
    assert(!task->is_paused || has_running_cause);
    assert(!task->is_paused || task->state == PH_TASK_PREPARING || task->state == PH_TASK_PROVING);
    assert(!task->is_paused || !task->is_giving_up);
    assert(!task->is_giving_up ||
           (deadline != PH_DEADLINE_IN_SECONDS && !task->job->caller_cancels));
}

/* No partition is both in the queue and in the pipeline, and the queue is in order. */
static void check_queue(const ph_engine *engine, const ph_engine_job *job)
{
    unsigned active = 0;
    const unsigned front = (unsigned)ph_min(job->task_count, job->next_task + job->repeats + 1);
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (task->job != job || !ph_is_active(task))
            continue;
        active++;
        for (unsigned i = job->next_task; i < front; i++)
            assert(job->tasks[i].first != task->partitions.first);
    }
    for (unsigned i = job->next_task + 1; i < front; i++)
        assert(job->tasks[i - 1].first < job->tasks[i].first);
    assert(job->repeats <= ph_queued_tasks(job));
    assert(job->is_stopping || active + ph_queued_tasks(job) == job->unfinished_tasks);
}

static void check_jobs(const ph_engine *engine)
{
    for (const ph_engine_job *job = engine->jobs; job; job = job->next) {
        assert(job->next_task <= job->task_count);
        assert((ph_queued_tasks(job) == 0) == (job->queued_partitions == 0));
        assert(!job->is_stopping || (ph_queued_tasks(job) == 0 && job->status != PH_OK));
        assert(!job->next || job->ticket < job->next->ticket);
        check_queue(engine, job);
    }
}

void ph_check_invariants(const ph_engine *engine)
{
    uint64_t accounted_for = engine->settings.overhead + check_keys(engine) + check_tasks(engine) +
                             engine->reserved_for_proving;
    for (size_t deadline = 0; deadline < PH_DEADLINE_COUNT; deadline++)
        accounted_for += engine->reserved_for_checks[deadline];
    assert(engine->reserved == accounted_for + engine->reserved_for_results);
    for (const ph_engine_task *task = engine->tasks; task; task = task->next)
        check_preemption(task);
    check_jobs(engine);
}

#endif
