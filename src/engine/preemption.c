/* What a task takes from those that it preempts. It takes the cores by pausing them, which loses no
 * work. Only for a sooner deadline does it take their memory or their device, and they then give up
 * and start again. */
#include "base/clock.h"
#include "engine/state.h"

bool ph_preempts(const ph_engine_job *a, const ph_engine_job *b)
{
    return ph_share_pipeline(a->submission.key->engine, a, b) && ph_rank(a) > ph_rank(b) &&
           (ph_deadline_of(a) > ph_deadline_of(b) ||
            a->submission.priority > b->submission.priority);
}

/* Without a deadline, a synthesis has one thread, which is no reason to stop the others. */
static bool wants_all_cores(const ph_engine_task *task)
{
    const ph_deadline deadline = ph_deadline_of(task->job);
    if (task->state == PH_TASK_PREPARING)
        return deadline != PH_NO_DEADLINE;
    return task->state == PH_TASK_PROVING &&
           (deadline == PH_DEADLINE_IN_SECONDS || !ph_uses_device(task));
}

static bool is_preempted(const ph_engine_task *task, bool only_by_deadline)
{
    for (const ph_engine_task *other = task->engine->tasks; other; other = other->next) {
        if (wants_all_cores(other) && ph_preempts(other->job, task->job) &&
            (!only_by_deadline || ph_deadline_of(other->job) > ph_deadline_of(task->job)))
            return true;
    }
    return false;
}

bool ph_is_held_back(const ph_engine_task *task)
{
    return is_preempted(task, ph_uses_device(task));
}

static bool is_leaving(const ph_engine_task *task)
{
    return task->is_giving_up || task->job->is_stopping;
}

/* A proof on a device never pauses, because it would keep the device from everyone else. */
bool ph_must_pause(const ph_engine_task *task)
{
    const bool is_on_cpu = task->state == PH_TASK_PREPARING ||
                           (task->state == PH_TASK_PROVING && !ph_uses_device(task));
    return is_on_cpu && !is_leaving(task) && is_preempted(task, false);
}

void ph_update_pauses(ph_engine *engine)
{
    bool has_resumed = false;
    for (ph_engine_task *task = engine->tasks; task; task = task->next) {
        const bool pauses = ph_must_pause(task);
        if (pauses == task->is_paused)
            continue;
        task->is_paused = pauses;
        has_resumed |= !pauses;
        engine->totals.preemptions += pauses && task->state == PH_TASK_PROVING;
    }
    if (has_resumed)
        ph_pool_resume(engine->settings.pool);
}

/* A task on its caller's thread has nobody to run it again. */
static bool may_give_up_for(const ph_engine_task *task, const ph_engine_job *job)
{
    return ph_is_active(task) && ph_deadline_of(job) > ph_deadline_of(task->job) &&
           ph_preempts(job, task->job) && !task->job->caller_cancels;
}

/* Whether the key could not be evicted even once the chosen tasks have left. */
static bool would_stay_loaded(const ph_key *key, const ph_engine_job *job)
{
    size_t users = key->users - (key->engine->key_being_copied == key);
    for (const ph_engine_task *task = key->engine->tasks; task; task = task->next)
        users -= task->is_chosen && task->job->submission.key == key;
    return key->place != PH_ON_DISK && (users > 0 || key == job->submission.key);
}

/* Whether the job could prove a task once the chosen tasks have left, and the checks have ended. */
static bool would_fit(const ph_engine_job *job, const ph_engine_task *ready)
{
    const ph_engine *engine = job->submission.key->engine;
    uint64_t bytes = ph_bytes_alone(job) + ph_busy_key_bytes(job->submission.key), other_proofs = 0;
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += !ph_is_pinned(key) && would_stay_loaded(key, job)
                     ? ph_key_footprint(key) + key->copies.size
                     : 0;
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (!ph_is_active(task) || task->is_chosen || task == ready)
            continue;
        bytes += task->job->memory.witness;
        other_proofs += task->holds_proving_memory ? ph_proving_bytes_of(task->job) : 0;
    }
    return bytes + other_proofs <= engine->settings.budget || (ready && other_proofs == 0);
}

/* Whether a task that is due as soon is ahead of the job. Its memory may then be enough. */
static bool waits_behind_a_peer(const ph_engine_job *job, const ph_engine_task *ready)
{
    for (const ph_engine_task *task = job->submission.key->engine->tasks; task; task = task->next) {
        if (ph_is_active(task) && ph_deadline_of(task->job) >= ph_deadline_of(job) &&
            (!ready || task->state != PH_TASK_READY))
            return true;
    }
    return false;
}

/* It chooses all that could give up, and then spares each that it can, from the furthest stage. */
void ph_make_room(const ph_engine_job *job, const ph_engine_task *ready)
{
    if (ph_deadline_of(job) == PH_NO_DEADLINE || waits_behind_a_peer(job, ready))
        return;
    ph_engine_task *tasks = job->submission.key->engine->tasks;
    for (ph_engine_task *task = tasks; task; task = task->next)
        task->is_chosen = may_give_up_for(task, job);
    for (unsigned state = PH_TASK_PROVING + 1; state-- > PH_TASK_PREPARING;) {
        for (ph_engine_task *task = tasks; task; task = task->next) {
            if (!task->is_chosen || task->state != state || is_leaving(task))
                continue;
            task->is_chosen = false;
            task->is_chosen = !would_fit(job, ready);
            task->is_giving_up = task->is_chosen;
        }
    }
}

bool ph_takes_device(const ph_engine_task *task, const ph_engine_task *other)
{
    return ph_deadline_of(task->job) == PH_DEADLINE_IN_SECONDS && may_give_up_for(other, task->job);
}

static bool keeps_a_device(const ph_engine_task *task)
{
    return task->state == PH_TASK_PROVING && !is_leaving(task) && ph_uses_device(task);
}

/* The newest proofs give up first. A proof that is still preparing its rows counts too, because it
 * could take the device that becomes free. */
void ph_free_device(const ph_engine_task *task)
{
    unsigned users = 0;
    for (const ph_engine_task *other = task->engine->tasks; other; other = other->next)
        users += keeps_a_device(other);
    for (ph_engine_task *other = task->engine->tasks; other; other = other->next) {
        if (users > ph_device_count(task->engine) && keeps_a_device(other) &&
            ph_takes_device(task, other)) {
            other->is_giving_up = true;
            users--;
        }
    }
}

void ph_requeue_task(const ph_engine_task *task)
{
    ph_engine_job *job = task->job;
    unsigned place = --job->next_task;
    for (; place + 1 < job->task_count && job->tasks[place + 1].first < task->partitions.first;
         place++)
        job->tasks[place] = job->tasks[place + 1];
    job->tasks[place] = task->partitions;
    job->queued_partitions += task->partitions.count;
    job->repeats++;
    job->gave_up_at = ph_monotonic_seconds();
    task->engine->totals.tasks_given_up++;
}
