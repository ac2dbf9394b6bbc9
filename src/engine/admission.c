/* Moves tasks from the queue into the pipeline. While the first in line waits for memory, no task
 * behind it is admitted, so small jobs cannot starve a large one. */
#include "base/clock.h"
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>

void ph_stop_job(ph_engine_job *job, ph_status status, const ph_error *cause)
{
    if (atomic_exchange(&job->is_stopping, true))
        return;
    job->status = status;
    job->error = *cause;
    if (ph_queued_tasks(job) > 0)
        job->unreported.in[PH_QUEUED] += ph_monotonic_seconds() - job->arrived_at;
    job->next_task = job->task_count;
    job->queued_partitions = 0;
    job->repeats = 0;
}

void ph_cancel_job(ph_engine_job *job)
{
    ph_stop_job(job, PH_CANCELLED, &(ph_error){"cancelled"});
}

static bool is_in_pipeline(const ph_engine_task *task, const ph_engine_job *job)
{
    return ph_is_active(task) && (!job || ph_share_pipeline(task->engine, task->job, job));
}

/* Batches of a lower rank are not counted, so a higher priority gets past a full pipeline. */
bool ph_pipeline_has_room(const ph_engine *engine, const ph_engine_job *job, unsigned rank)
{
    size_t batches = 0;
    uint64_t last = 0;
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (is_in_pipeline(task, job) && ph_rank(task->job) >= rank && task->batch != last) {
            last = task->batch;
            batches++;
        }
    }
    return batches < ph_turn_count(engine) + engine->settings.lookahead;
}

/* A null `job` counts every job's tasks. */
static bool is_pipeline_empty(const ph_engine *engine, const ph_engine_job *job)
{
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (is_in_pipeline(task, job))
            return false;
    }
    return true;
}

/* Whether nothing is running that will give memory back. A job that is ending may leave its key
 * idle. */
static bool is_idle(const ph_engine *engine)
{
    if (!is_pipeline_empty(engine, NULL) || engine->borrowers + engine->reserved_for_results > 0)
        return false;
    for (const ph_engine_job *job = engine->jobs; job; job = job->next) {
        if (!ph_has_work_left(job) && ph_is_closable(job->submission.key))
            return false;
    }
    return true;
}

static bool can_join(const ph_engine_job *job, const ph_engine_job *first)
{
    const bool is_proof = job->submission.work == PH_PROVE && first->submission.work == PH_PROVE;
    return ph_queued_tasks(job) > 0 &&
           (job == first || (is_proof && job->submission.key == first->submission.key &&
                             ph_rank(job) == ph_rank(first)));
}

/* Whether the batch that `first` would start should wait for more tasks. */
static bool waits_to_fill(ph_engine *engine, const ph_engine_job *first, double now)
{
    const double deadline = first->arrived_at + engine->settings.batch_wait;
    if (engine->settings.batch_size == 1 || now >= deadline || first->submission.work != PH_PROVE ||
        first->submission.priority == PH_URGENT || ph_deadline_of(first) != PH_NO_DEADLINE ||
        ph_has_aged(first))
        return false;
    size_t members = 0;
    for (const ph_engine_job *job = engine->jobs; job; job = job->next)
        members += can_join(job, first) ? ph_queued_tasks(job) : 0;
    if (members >= engine->settings.batch_size)
        return false;
    for (ph_engine_job *job = engine->jobs; job; job = job->next) {
        if (can_join(job, first) && job->filling_since == 0)
            job->filling_since = now;
    }
    if (deadline < engine->next_deadline)
        engine->next_deadline = deadline;
    return true;
}

static ph_engine_job *first_in_line(ph_engine *engine, double now)
{
    for (unsigned rank = PH_RANK_COUNT; rank-- > 0;) {
        if (!engine->settings.are_jobs_independent && !ph_pipeline_has_room(engine, NULL, rank))
            break;
        for (ph_engine_job *job = engine->jobs; job; job = job->next) {
            if (ph_queued_tasks(job) > 0 && ph_rank(job) == rank &&
                ph_pipeline_has_room(engine, job, rank) && !waits_to_fill(engine, job, now))
                return job;
        }
    }
    return NULL;
}

static unsigned first_free_lane(const ph_engine *engine)
{
    unsigned lane = 0;
    for (const ph_engine_task *task = engine->tasks; task;) {
        const bool is_taken = ph_is_active(task) && task->lane == lane;
        lane += is_taken;
        task = is_taken ? engine->tasks : task->next;
    }
    return lane;
}

/* The witness's memory is reserved already. The new thread takes the lock before it reads its task,
 * so the caller may go on changing that. */
static bool start_task(ph_engine *engine, ph_engine_job *job, uint64_t batch, double now)
{
    ph_engine_task *task = malloc(sizeof *task);
    int code = task ? 0 : ENOMEM;
    if (task)
        *task = (ph_engine_task){.engine = engine,
                                 .job = job,
                                 .partitions = job->tasks[job->next_task],
                                 .batch = batch,
                                 .lane = first_free_lane(engine),
                                 .was_first = is_pipeline_empty(engine, job),
                                 .is_repeat = job->repeats > 0,
                                 .queued_at = job->repeats > 0 ? job->gave_up_at : job->arrived_at,
                                 .admitted_at = now,
                                 .filling_since = job->repeats > 0 ? 0 : job->filling_since,
                                 .next = engine->tasks};
    if (task && !job->caller_cancels)
        code = ph_start_thread(&task->thread, ph_run_task, task);
    if (code != 0) {
        ph_error error;
        ph_error_set_system(&error, code, "start", "a thread for the job");
        ph_stop_job(job, PH_NO_MEMORY, &error);
        engine->reserved -= job->memory.witness;
        free(task);
        return false;
    }
    engine->tasks = task;
    job->next_task++;
    job->repeats -= task->is_repeat;
    job->queued_partitions -= task->partitions.count;
    job->live_tasks++;
    ph_key_begin_use(job->submission.key);
    return true;
}

/* The batch's last task loads the key, if there is room. Otherwise the proofs read its file. */
static void finish_batch(ph_engine *engine, ph_key *key, unsigned members)
{
    ph_engine_task *task = engine->tasks;
    const bool proves = task->job->submission.work == PH_PROVE;
    if (proves)
        ph_try_standby(key);
    task->loads_key = engine->settings.keeps_keys && proves &&
                      ph_reserve_key(key, members * ph_proving_bytes_of(task->job));
    for (unsigned i = 0; i < members; i++, task = task->next)
        task->is_single_threaded = members >= ph_pool_threads(engine->settings.pool);
    engine->totals.batches++;
}

static bool reserve_beside_key(const ph_engine_job *job, unsigned proofs)
{
    job->submission.key->users++;
    const bool fits = ph_reserve_witness(job, proofs);
    job->submission.key->users--;
    return fits;
}

/* The last resorts, when waiting would free no memory, are to evict the job's own key, and to prove
 * in low-memory mode. If that is not enough, keys have been opened since the job was accepted. A
 * job that has begun then goes on, as a task that was admitted before they were opened does. So
 * does one that only closable keys are in the way of, because their holders may be waiting for it.
 */
static bool reserve_witness(ph_engine *engine, ph_engine_job *job, unsigned proofs)
{
    ph_key *key = job->submission.key;
    bool fits = reserve_beside_key(job, proofs);
    if (!fits && key->users == 0 && key->copies.data) {
        ph_drop_copies(key);
        fits = reserve_beside_key(job, proofs);
    }
    if (fits || !is_idle(engine))
        return fits;
    if (key->place == PH_RESIDENT)
        ph_key_unload(key);
    const uint64_t busy_bytes = ph_busy_key_bytes(key);
    job->is_lean |= ph_bytes_alone(job) + busy_bytes > engine->settings.budget;
    if (ph_reserve_witness(job, proofs))
        return true;
    const bool has_begun = job->next_task > 0 || job->repeats > 0;
    if (!has_begun && (busy_bytes == 0 || ph_bytes_alone(job) > engine->settings.budget))
        return false;
    ph_evict_for(engine, job->memory.witness);
    engine->reserved += job->memory.witness;
    return true;
}

/* Admits as many tasks as could be proved side by side. Returns false if not even one fits. */
static bool admit_batch(ph_engine *engine, ph_engine_job *first, double now)
{
    ph_key *key = first->submission.key;
    const uint64_t batch = ++engine->counter;
    unsigned members = 0;
    for (ph_engine_job *job = first; job && members < engine->settings.batch_size;) {
        if (!can_join(job, first)) {
            job = job->next;
            continue;
        }
        if (!reserve_witness(engine, job, members + 1))
            break;
        members += start_task(engine, job, batch, now);
    }
    if (members > 0)
        finish_batch(engine, key, members);
    return members > 0 || ph_queued_tasks(first) == 0;
}

/* Fails a job that does not fit even an idle engine. It passed the check at submission, but more
 * keys that cannot be closed are open now. */
static bool fail_if_stuck(ph_engine *engine, ph_engine_job *job)
{
    if (!is_idle(engine))
        return false;
    ph_error error;
    const uint64_t on_standby = ph_standby_beside(engine, ph_deadline_of(job), job->memory.witness);
    ph_stop_job(job, ph_refuse_for_memory(engine, ph_bytes_alone(job), on_standby, &error), &error);
    return true;
}

void ph_reschedule(ph_engine *engine)
{
    const double now = ph_monotonic_seconds();
    engine->next_deadline = INFINITY;
    engine->lacks_memory = false;
    for (ph_engine_job *first; !engine->lacks_memory && (first = first_in_line(engine, now));) {
        engine->lacks_memory = !admit_batch(engine, first, now) && !fail_if_stuck(engine, first);
        if (engine->lacks_memory)
            ph_make_room(first, NULL);
    }
    ph_grant_turns(engine);
}
