/* Gives keys that are used often the copies of kernel/copies.h. One thread makes them, for one key
 * at a time. They take only spare memory, and an idle key's are evicted before any key is. */
#include "engine/state.h"
#include "kernel/copies.h"

#include <math.h>

/* Copies cost as much as 10 to 20 proofs. Idle time is free, so there they need only a sign that
 * the key will be used again. A busy engine makes them once they are a small part of its work. */
enum { PROOFS_WHEN_IDLE = 2, PROOFS_WHEN_BUSY = 64 };
/* After so many proofs under other keys, a key's copies yield to a key that lacks room for its own.
 */
enum { PROOFS_UNTIL_STALE = 64 };

typedef struct {
    ph_key *key;
    ph_copies_plan plan;
} copying;

static bool is_due(const ph_key *key)
{
    if (key->proof_count < PROOFS_WHEN_IDLE || key->evicts_when_idle ||
        (key->is_loadable && key->place != PH_RESIDENT))
        return false;
    for (const ph_engine_job *job = key->engine->jobs; job; job = job->next) {
        if (ph_has_work_left(job) &&
            (key->proof_count < PROOFS_WHEN_BUSY || ph_deadline_of(job) != PH_NO_DEADLINE))
            return false;
    }
    return true;
}

/* Half of what is free, so that the work that follows seldom has to evict them. */
static uint64_t spare_bytes(const ph_engine *engine)
{
    const uint64_t budget = engine->settings.budget;
    const uint64_t taken = engine->reserved + ph_set_aside(engine) + engine->evicted_bytes +
                           ph_room_for_proofs(engine) + engine->largest_task_bytes;
    return ph_min((budget - ph_min(taken, budget)) / 2,
                  engine->settings.precompute_memory - engine->copies_bytes);
}

static void drop_stale_copies(ph_engine *engine)
{
    for (ph_key *key = engine->keys; key; key = key->next) {
        if (key->copies_bytes > 0 && key->users == 0 &&
            engine->proof_count - key->last_proof >= PROOFS_UNTIL_STALE)
            ph_drop_copies(key);
    }
}

static ph_copies_plan plan_within(const ph_key *key, uint64_t bytes)
{
    return ph_copies_choose(key->info.properties.point_sets,
                            ph_pool_threads(key->engine->settings.pool), bytes);
}

static copying choose(ph_engine *engine)
{
    for (ph_key *key = engine->keys; key && !engine->lacks_memory; key = key->next) {
        if (key->copies_bytes > 0 || !is_due(key))
            continue;
        if (plan_within(key, UINT64_MAX).bytes > spare_bytes(engine))
            drop_stale_copies(engine);
        const ph_copies_plan plan = plan_within(key, spare_bytes(engine));
        if (plan.bytes > 0)
            return (copying){key, plan};
        key->proof_count = 0;
    }
    return (copying){0};
}

static bool must_stop(const ph_key *key)
{
    const ph_engine *engine = key->engine;
    return engine->is_closing || engine->stops_copying || engine->lacks_memory ||
           key->evicts_when_idle;
}

static bool await_turn(void *user, double fraction)
{
    (void)fraction;
    const ph_key *key = user;
    ph_engine *engine = key->engine;
    ph_engine_lock(engine);
    while (!must_stop(key) && !is_due(key))
        ph_engine_wait(engine, INFINITY);
    const bool goes_on = !must_stop(key);
    ph_engine_unlock(engine);
    return goes_on;
}

/* With the lock held, which it releases meanwhile. */
static void make_copies(ph_engine *engine, const copying *work)
{
    ph_key *key = work->key;
    engine->key_being_copied = key;
    engine->stops_copying = false;
    engine->borrowers++;
    key->users++;
    key->copies_bytes = ph_buffer_footprint(work->plan.bytes);
    engine->copies_bytes += key->copies_bytes;
    engine->reserved += key->copies_bytes;
    ph_engine_unlock(engine);

    ph_job job = {.watcher = {.progress = await_turn, .user = key}};
    ph_buffer memory;
    if (ph_buffer_create(&memory, work->plan.bytes, 1, &job.error) == PH_OK &&
        ph_copies_make(&work->plan, memory.data, &job) != PH_OK)
        ph_buffer_free(&memory);

    ph_engine_lock(engine);
    key->copies = memory;
    if (!memory.data)
        ph_drop_copies(key);
    engine->key_being_copied = NULL;
    engine->borrowers--;
    ph_key_end_use(key);
    ph_reschedule(engine);
}

static void *precompute(void *argument)
{
    ph_engine *engine = argument;
    ph_engine_lock(engine);
    while (!engine->is_closing) {
        const copying work = choose(engine);
        if (work.key)
            make_copies(engine, &work);
        else
            ph_engine_wait(engine, INFINITY);
    }
    ph_engine_unlock(engine);
    return NULL;
}

void ph_count_proof(const ph_engine_task *task)
{
    ph_engine *engine = task->engine;
    ph_key *key = task->job->submission.key;
    engine->largest_task_bytes = ph_max(engine->largest_task_bytes,
                                        task->job->memory.witness + ph_proving_bytes_of(task->job));
    if (engine->settings.precompute_memory == 0 || !key->info.properties.point_sets[0])
        return;
    key->last_proof = ++engine->proof_count;
    /* If the thread cannot start, proofs only stay as quick as they were. */
    if (++key->proof_count >= PROOFS_WHEN_IDLE && !engine->has_precomputer && !engine->is_closing)
        engine->has_precomputer = ph_start_thread(&engine->precomputer, precompute, engine) == 0;
}

void ph_drop_copies(ph_key *key)
{
    ph_engine *engine = key->engine;
    if (key->copies.data) {
        ph_copies_detach(key->info.properties.point_sets);
        ph_free_later(engine, &key->copies, key->copies_bytes);
    }
    engine->reserved -= key->copies_bytes;
    engine->copies_bytes -= key->copies_bytes;
    key->copies_bytes = 0;
    key->proof_count = 0;
}

void ph_stop_copying(ph_key *key)
{
    while (key->engine->key_being_copied == key) {
        key->engine->stops_copying = true;
        pthread_cond_broadcast(&key->engine->changed);
        ph_engine_wait(key->engine, INFINITY);
    }
}
