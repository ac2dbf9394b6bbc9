/* The memory budget. A task reserves its witness when it is admitted, and the much larger memory of
 * its proof only when its turn comes. Admission always leaves room for the largest such proof, so
 * the pipeline cannot fill up with witnesses that it has no room to prove. */
#include "engine/state.h"

#include <assert.h>

static bool is_idle(const ph_key *key)
{
    return key->place == PH_RESIDENT && key->users == 0;
}

static uint64_t idle_bytes(const ph_engine *engine)
{
    uint64_t bytes = 0;
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += is_idle(key) ? ph_key_footprint(key) : 0;
    return bytes;
}

static bool can_grow_by(const ph_engine *engine, uint64_t bytes)
{
    return engine->reserved - idle_bytes(engine) + bytes <= engine->settings.budget;
}

void ph_key_unload(ph_key *key)
{
    ph_engine *engine = key->engine;
    assert(key->place == PH_BEING_LOADED || is_idle(key));
    if (key->place == PH_RESIDENT) {
        ph_input_use_copy(&key->file, NULL);
        ph_evicted *evicted = key->bytes.data;
        *evicted = (ph_evicted){key->bytes, ph_key_footprint(key), engine->evicted};
        engine->evicted = evicted;
        engine->evicted_bytes += evicted->footprint;
        engine->totals.key_evictions++;
    }
    engine->reserved -= ph_key_footprint(key);
    key->bytes = (ph_buffer){0};
    key->place = PH_ON_DISK;
    key->evicts_when_idle = false;
}

static void evict_for(ph_engine *engine, uint64_t bytes)
{
    while (engine->reserved + bytes > engine->settings.budget) {
        ph_key *oldest = NULL;
        for (ph_key *key = engine->keys; key; key = key->next) {
            if (is_idle(key) && (!oldest || key->last_use < oldest->last_use))
                oldest = key;
        }
        if (!oldest)
            return;
        ph_key_unload(oldest);
    }
}

bool ph_reserve(ph_engine *engine, uint64_t bytes, uint64_t proving_bytes)
{
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (ph_is_active(task))
            proving_bytes = ph_max(proving_bytes, ph_proving_bytes_of(task->job));
    }
    const uint64_t held = engine->reserved_for_proving;
    if (!can_grow_by(engine, bytes + ph_max(proving_bytes, held) - held))
        return false;
    evict_for(engine, bytes);
    engine->reserved += bytes;
    return true;
}

bool ph_reserve_key(ph_key *key, uint64_t proving_bytes)
{
    if (!key->is_loadable || key->place != PH_ON_DISK ||
        !ph_reserve(key->engine, ph_key_footprint(key), proving_bytes))
        return false;
    key->place = PH_BEING_LOADED;
    return true;
}

uint64_t ph_bytes_alone(const ph_engine *engine, const ph_engine_job *job)
{
    uint64_t bytes = engine->settings.overhead + job->memory.witness + ph_proving_bytes_of(job);
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += key->info.properties.open_bytes;
    return bytes;
}

/* Opening a key reserves its header whether or not that fits. So that this cannot stall a task that
 * was admitted before, a proof always fits if no other is running. */
bool ph_proof_fits(const ph_engine_task *task)
{
    return task->holds_proving_memory || task->engine->reserved_for_proving == 0 ||
           can_grow_by(task->engine, ph_proving_bytes_of(task->job));
}

void ph_reserve_proof(ph_engine_task *task)
{
    const uint64_t bytes = task->holds_proving_memory ? 0 : ph_proving_bytes_of(task->job);
    evict_for(task->engine, bytes);
    task->engine->reserved += bytes;
    task->engine->reserved_for_proving += bytes;
    task->holds_proving_memory = true;
}

void ph_release_task_memory(ph_engine_task *task)
{
    const uint64_t proving = task->holds_proving_memory ? ph_proving_bytes_of(task->job) : 0;
    task->engine->reserved -= task->job->memory.witness + proving;
    task->engine->reserved_for_proving -= proving;
    task->holds_proving_memory = false;
    ph_key_end_use(task->job->submission.key);
}

void ph_key_begin_use(ph_key *key)
{
    key->users++;
    key->last_use = ++key->engine->counter;
}

void ph_key_end_use(ph_key *key)
{
    assert(key->users > 0);
    key->users--;
    if (is_idle(key) && key->evicts_when_idle)
        ph_key_unload(key);
}
