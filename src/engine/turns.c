/* Decides which admitted task proves next: by rank, and then by arrival. */
#include "engine/state.h"

/* The oldest job of a priority goes first after this many tasks of higher priorities. */
enum { MOST_TIMES_PASSED_OVER = 8 };

static unsigned devices_for(const ph_engine *engine, uint64_t rows, unsigned threads)
{
    const ph_backend *backend = engine->settings.backends->on_curve[0];
    return backend->ops->device_count(backend, rows, threads);
}

unsigned ph_device_count(const ph_engine *engine)
{
    return devices_for(engine, UINT64_MAX, 1);
}

bool ph_uses_device(const ph_engine_task *task)
{
    const unsigned threads =
        task->is_single_threaded ? 1 : ph_pool_threads(task->engine->settings.pool);
    return task->job->submission.work == PH_PROVE &&
           devices_for(task->engine, task->job->submission.key->info.properties.rows, threads) > 0;
}

unsigned ph_turn_count(const ph_engine *engine)
{
    const unsigned devices = ph_device_count(engine);
    return devices > 0 ? devices + (engine->settings.lookahead > 0) : 1;
}

bool ph_engine_reserve_for_driver(ph_engine *engine, uint64_t bytes)
{
    ph_engine_lock(engine);
    bool fits = true;
    for (const ph_engine_job *job = engine->jobs; job && fits; job = job->next)
        fits = job->unfinished_tasks == 0 || ph_bytes_alone(job) + bytes <= engine->settings.budget;
    for (const ph_key *key = engine->keys; key && fits; key = key->next) {
        const uint64_t alone = ph_bytes_alone_for(key, key->least_task_bytes);
        fits = alone > engine->settings.budget || alone + bytes <= engine->settings.budget;
    }
    fits = fits && ph_clear_room(engine, bytes);
    engine->settings.overhead += fits ? bytes : 0;
    engine->reserved += fits ? bytes : 0;
    ph_engine_unlock(engine);
    return fits;
}

void ph_engine_end_driver_start(ph_engine *engine, uint64_t unused_bytes)
{
    ph_engine_lock(engine);
    engine->settings.overhead -= unused_bytes;
    engine->reserved -= unused_bytes;
    ph_reschedule(engine);
    ph_engine_unlock(engine);
}

bool ph_has_aged(const ph_engine_job *job)
{
    return job->times_passed_over >= MOST_TIMES_PASSED_OVER;
}

unsigned ph_rank(const ph_engine_job *job)
{
    return ph_deadline_of(job) * PH_RANKS_PER_DEADLINE +
           (ph_has_aged(job) ? PH_PRIORITY_COUNT : job->submission.priority);
}

static bool precedes(const ph_engine_job *a, const ph_engine_job *b)
{
    return ph_rank(a) != ph_rank(b) ? ph_rank(a) > ph_rank(b) : a->ticket < b->ticket;
}

void ph_age_waiting_jobs(const ph_engine_task *task)
{
    bool has_oldest[PH_PRIORITY_COUNT] = {false};
    task->job->times_passed_over = 0;
    for (ph_engine_job *job = task->engine->jobs; job; job = job->next) {
        const ph_priority priority = job->submission.priority;
        if (priority < task->job->submission.priority && job->unfinished_tasks > 0 &&
            ph_deadline_of(job) == ph_deadline_of(task->job) && !has_oldest[priority]) {
            has_oldest[priority] = true;
            job->times_passed_over++;
        }
    }
}

/* Whether `other` comes before `task` and is waiting for memory. Where proofs can overlap, a stream
 * of small ones would otherwise keep that memory in use for ever. */
static bool needs_memory_first(const ph_engine_task *other, const ph_engine_task *task)
{
    return other->state == PH_TASK_READY && !ph_proof_fits(other) &&
           precedes(other->job, task->job) &&
           (task->engine->settings.are_jobs_independent || ph_device_count(task->engine) > 0);
}

/* A job that gave up a task keeps its place while it synthesises that task again. */
static bool is_catching_up(const ph_engine_task *other, const ph_engine_task *task)
{
    return other->is_repeat && other->state == PH_TASK_PREPARING && precedes(other->job, task->job);
}

/* Whether only the lack of a free turn stops it. A job's tasks begin their proofs in order, and
 * once their shared work is done. */
static bool could_prove(const ph_engine_task *task)
{
    for (const ph_engine_task *other = task->engine->tasks; other; other = other->next) {
        if (ph_is_active(other) && other->job == task->job &&
            (other->is_sharing || (other->batch < task->batch && other->state != PH_TASK_PROVING)))
            return false;
        if (needs_memory_first(other, task) || is_catching_up(other, task))
            return false;
    }
    return task->state == PH_TASK_READY && !task->is_giving_up && ph_proof_fits(task);
}

static bool is_waiting_ahead(const ph_engine_task *other, const ph_engine_task *task)
{
    return precedes(other->job, task->job) && could_prove(other);
}

/* Whether `other` is proving, and would not make way for `task`. */
static bool keeps_its_turn(const ph_engine_task *other, const ph_engine_task *task)
{
    return other->state == PH_TASK_PROVING &&
           !(ph_uses_device(task) ? ph_takes_device(task, other)
                                  : ph_preempts(task->job, other->job));
}

/* The CPU and the devices have separate turns, and a batch takes one turn. */
static bool may_prove(const ph_engine_task *task)
{
    unsigned taken = 0;
    uint64_t last = 0;
    for (const ph_engine_task *other = task->engine->tasks; other; other = other->next) {
        if (other->batch == task->batch || other->batch == last || !ph_is_active(other) ||
            !ph_share_pipeline(task->engine, other->job, task->job))
            continue;
        if ((keeps_its_turn(other, task) || is_waiting_ahead(other, task)) &&
            ph_uses_device(other) == ph_uses_device(task)) {
            last = other->batch;
            taken++;
        }
    }
    return taken < (ph_uses_device(task) ? ph_turn_count(task->engine) : 1) && could_prove(task) &&
           !ph_is_held_back(task);
}

static ph_engine_task *next_to_prove(const ph_engine *engine)
{
    ph_engine_task *first = NULL;
    for (ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (task->state == PH_TASK_READY && !atomic_load(&task->job->is_stopping) &&
            (!first || !precedes(first->job, task->job)) && may_prove(task))
            first = task;
    }
    return first;
}

void ph_grant_turns(ph_engine *engine)
{
    for (ph_engine_task *task; (task = next_to_prove(engine));) {
        ph_reserve_proof(task);
        task->state = PH_TASK_PROVING;
        task->is_sharing = task->job->needs_sharing;
        if (ph_uses_device(task))
            ph_free_device(task);
    }
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (task->state == PH_TASK_READY && !task->job->is_stopping && !ph_proof_fits(task))
            ph_make_room(task->job, task);
    }
    ph_update_pauses(engine);
    pthread_cond_broadcast(&engine->changed);
}
