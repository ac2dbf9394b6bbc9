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
        assert(key->references > 0);
        assert(key->users >= tasks && key->users <= tasks + engine->borrowers);
        assert((key->place == PH_RESIDENT) == (key->bytes.data != NULL));
        assert(key->place != PH_BEING_LOADED || key->users > 0);
        reserved += key->info.properties.open_bytes;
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
        assert(job->live_tasks > 0 && job->live_tasks <= job->next_task);
        assert(task->state != PH_TASK_PROVING || task->holds_proving_memory);
        assert(ph_is_active(task) || !task->holds_proving_memory);
        assert(!task->next || task->next->batch <= task->batch);
        witnesses += ph_is_active(task) ? job->memory.witness : 0;
        proofs += task->holds_proving_memory ? ph_proving_bytes_of(job) : 0;
    }
    assert(proofs == engine->reserved_for_proving);
    return witnesses;
}

static void check_jobs(const ph_engine *engine)
{
    for (const ph_engine_job *job = engine->jobs; job; job = job->next) {
        assert(job->next_task <= job->task_count);
        assert((ph_queued_tasks(job) == 0) == (job->queued_partitions == 0));
        assert(!job->is_stopping || (ph_queued_tasks(job) == 0 && job->status != PH_OK));
        assert(!job->next || job->ticket < job->next->ticket);
    }
}

void ph_check_invariants(const ph_engine *engine)
{
    const uint64_t accounted_for = engine->settings.overhead + check_keys(engine) +
                                   check_tasks(engine) + engine->reserved_for_proving +
                                   engine->reserved_for_checks;
    assert(engine->reserved == accounted_for);
    check_jobs(engine);
}

#endif
