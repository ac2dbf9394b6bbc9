/* The memory budget. A task reserves its witness when it is admitted, and the much larger memory of
 * its proof only when its turn comes. Admission always leaves room for the largest such proof, so
 * the pipeline cannot fill up with witnesses that it has no room to prove. A task with a deadline
 * does not wait for proofs with a later one, so its room must be beside theirs. */
#include "engine/state.h"

#include <assert.h>

static bool is_idle(const ph_key *key)
{
    return key->place == PH_RESIDENT && key->users == 0;
}

static bool is_evictable(const ph_key *key)
{
    return is_idle(key) && !ph_is_pinned(key);
}

static uint64_t evictable_bytes(const ph_engine *engine)
{
    uint64_t bytes = 0;
    for (const ph_key *key = engine->keys; key; key = key->next) {
        bytes += is_evictable(key) ? ph_key_footprint(key) : 0;
        bytes += key->users == 0 ? key->copies_bytes : 0;
        bytes += ph_is_idle_key(key) ? key->info.properties.open_bytes : 0;
    }
    return bytes;
}

static bool can_grow_by(const ph_engine *engine, uint64_t bytes)
{
    return engine->reserved + ph_set_aside(engine) - evictable_bytes(engine) + bytes <=
           engine->settings.budget;
}

void ph_free_later(ph_engine *engine, ph_buffer *bytes, uint64_t footprint)
{
    ph_evicted *evicted = bytes->data;
    *evicted = (ph_evicted){*bytes, footprint, engine->evicted};
    engine->evicted = evicted;
    engine->evicted_bytes += footprint;
    *bytes = (ph_buffer){0};
}

void ph_key_unload(ph_key *key)
{
    ph_engine *engine = key->engine;
    assert(key->place == PH_BEING_LOADED || is_idle(key));
    if (key->place == PH_RESIDENT) {
        ph_input_use_copy(&key->file, NULL);
        ph_drop_copies(key);
        ph_free_later(engine, &key->bytes, ph_key_footprint(key));
        engine->totals.key_evictions++;
    }
    engine->reserved -= ph_key_footprint(key);
    key->place = PH_ON_DISK;
    key->evicts_when_idle = false;
}

static bool has_idle_copies(const ph_key *key)
{
    return key->copies_bytes > 0 && key->users == 0;
}

static ph_key *least_recent(const ph_engine *engine, bool (*qualifies)(const ph_key *))
{
    ph_key *oldest = NULL;
    for (ph_key *key = engine->keys; key; key = key->next) {
        if (qualifies(key) && (!oldest || key->last_use < oldest->last_use))
            oldest = key;
    }
    return oldest;
}

void ph_evict_for(ph_engine *engine, uint64_t bytes)
{
    while (engine->reserved + ph_set_aside(engine) + bytes > engine->settings.budget) {
        ph_key *oldest;
        if ((oldest = least_recent(engine, has_idle_copies)))
            ph_drop_copies(oldest);
        else if ((oldest = least_recent(engine, is_evictable)))
            ph_key_unload(oldest);
        else if (!ph_close_idle_key(engine))
            return;
    }
}

static uint64_t held_by_later_proofs(const ph_engine *engine, ph_deadline deadline)
{
    uint64_t bytes = 0;
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (task->holds_proving_memory && ph_deadline_of(task->job) < deadline)
            bytes += ph_proving_bytes_of(task->job);
    }
    return bytes;
}

/* How much more the proofs may come to hold, with a new one of `bytes`. Tasks with a later deadline
 * start no proof before that one has ended, so they need no room beside it. */
static uint64_t room_for_proofs(const ph_engine *engine, uint64_t bytes, ph_deadline deadline)
{
    const uint64_t held = engine->reserved_for_proving;
    uint64_t most = ph_max(held, bytes + held_by_later_proofs(engine, deadline));
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        const ph_deadline its = ph_deadline_of(task->job);
        if (ph_is_active(task) && !task->holds_proving_memory &&
            (its >= deadline || engine->settings.are_jobs_independent))
            most = ph_max(most, ph_proving_bytes_of(task->job) + held_by_later_proofs(engine, its));
    }
    return most - held;
}

/* While copies are being made, their key cannot be evicted either. */
static uint64_t held_by_copying(const ph_key *key)
{
    const bool is_last_use = key->users == 1 && key->place == PH_RESIDENT;
    return key->copies_bytes + (is_last_use ? ph_key_footprint(key) : 0);
}

static bool clear_room(ph_engine *engine, uint64_t bytes, uint64_t for_proofs)
{
    const uint64_t needed = bytes + for_proofs;
    if (can_grow_by(engine, needed)) {
        ph_evict_for(engine, bytes);
        return true;
    }
    const ph_key *copied = engine->key_being_copied;
    if (copied && can_grow_by(engine, needed - ph_min(needed, held_by_copying(copied)))) {
        engine->stops_copying = true;
        pthread_cond_broadcast(&engine->changed);
    }
    return false;
}

uint64_t ph_room_for_proofs(const ph_engine *engine)
{
    return room_for_proofs(engine, 0, PH_NO_DEADLINE);
}

bool ph_clear_room(ph_engine *engine, uint64_t bytes)
{
    return clear_room(engine, bytes, ph_room_for_proofs(engine));
}

bool ph_reserve_check(ph_engine *engine, uint64_t bytes, ph_deadline standby)
{
    const uint64_t spare = ph_standby_free(engine, standby);
    const bool may_compete = standby != PH_NO_DEADLINE || !engine->lacks_memory;
    if (bytes > spare && !(may_compete && ph_clear_room(engine, bytes - spare)))
        return false;
    engine->reserved += bytes;
    engine->reserved_for_checks[standby] += bytes;
    return true;
}

bool ph_reserve_witness(const ph_engine_job *job, unsigned proofs)
{
    ph_engine *engine = job->submission.key->engine;
    const uint64_t bytes = job->memory.witness;
    const uint64_t spare = ph_standby_free(engine, ph_standby_of(job));
    const uint64_t for_proofs =
        room_for_proofs(engine, proofs * ph_proving_bytes_of(job), ph_deadline_of(job));
    const bool fits_in_standby = spare > 0 && bytes <= spare;
    if (!fits_in_standby && !clear_room(engine, bytes - spare, for_proofs))
        return false;
    engine->reserved += bytes;
    return true;
}

bool ph_reserve_key(ph_key *key, uint64_t proving_bytes)
{
    ph_engine *engine = key->engine;
    const ph_deadline deadline = proving_bytes > 0 ? key->info.scheme->deadline : PH_NO_DEADLINE;
    if (!key->is_loadable || key->place != PH_ON_DISK ||
        !clear_room(engine, ph_key_footprint(key),
                    room_for_proofs(engine, proving_bytes, deadline)))
        return false;
    engine->reserved += ph_key_footprint(key);
    key->place = PH_BEING_LOADED;
    return true;
}

uint64_t ph_bytes_alone_for(const ph_key *own, uint64_t task_bytes)
{
    const ph_engine *engine = own->engine;
    uint64_t bytes = engine->settings.overhead + task_bytes +
                     ph_standby_beside(engine, own->info.scheme->deadline, task_bytes);
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += key == own || !ph_is_closable(key) ? key->info.properties.open_bytes : 0;
    return bytes;
}

uint64_t ph_bytes_alone(const ph_engine_job *job)
{
    return ph_bytes_alone_for(job->submission.key, job->memory.witness + ph_proving_bytes_of(job));
}

/* Opening a key reserves its header whether or not that fits. So that this cannot stall a task that
 * was admitted before, a proof always fits if no other is running or being reported. */
bool ph_proof_fits(const ph_engine_task *task)
{
    const uint64_t bytes = ph_proving_bytes_of(task->job);
    return bytes == 0 ||
           task->engine->reserved_for_proving + task->engine->reserved_for_results == 0 ||
           can_grow_by(task->engine, bytes);
}

void ph_reserve_proof(ph_engine_task *task)
{
    const uint64_t bytes = ph_proving_bytes_of(task->job);
    ph_evict_for(task->engine, bytes);
    task->engine->reserved += bytes;
    task->engine->reserved_for_proving += bytes;
    task->holds_proving_memory = true;
}

/* A task reports its last result after it has left the pipeline, and the receiver may then copy and
 * combine all of the job's results. Small ones are part of the overhead. */
static uint64_t result_memory(const ph_engine_task *task)
{
    enum { COPIES = 4, SMALL_BYTES = 256 << 10 };
    const ph_submission *submission = &task->job->submission;
    const uint64_t bytes =
        submission->key->info.properties.result_bytes * submission->partitions.count;
    const bool is_reported = task->holds_proving_memory && !task->job->caller_cancels;
    return is_reported && bytes > SMALL_BYTES ? COPIES * bytes : 0;
}

void ph_release_task_memory(ph_engine_task *task)
{
    const uint64_t proving = task->holds_proving_memory ? ph_proving_bytes_of(task->job) : 0;
    task->result_memory = ph_min(proving, result_memory(task));
    task->engine->reserved_for_results += task->result_memory;
    task->engine->reserved -= task->job->memory.witness + proving - task->result_memory;
    task->engine->reserved_for_proving -= proving;
    task->holds_proving_memory = false;
    ph_key_end_use(task->job->submission.key);
}

static void free_scratch_later(ph_engine *engine, ph_scratch *scratch)
{
    ph_buffer *const buffers[] = {&scratch->buffer, &scratch->vector};
    for (size_t i = 0; i < PH_LENGTH(buffers); i++) {
        if (buffers[i]->data)
            ph_free_later(engine, buffers[i], ph_buffer_footprint(buffers[i]->size));
    }
}

void ph_reschedule_after(ph_engine_task *task, ph_scratch *left)
{
    ph_engine *engine = task->engine;
    ph_engine_task *next = NULL; /* The oldest that is ready, which comes last in the list. */
    for (ph_engine_task *other = engine->tasks; other; other = other->next) {
        if (other->job == task->job && other->state == PH_TASK_READY)
            next = other;
    }
    ph_reschedule(engine);
    if (next && next->holds_proving_memory) {
        next->inherited = *left;
        *left = (ph_scratch){0};
    }
    free_scratch_later(engine, left);
    /* A task that stopped before its proof began may still hold what it inherited. */
    free_scratch_later(engine, &task->inherited);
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
