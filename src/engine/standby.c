/* Memory that is set aside for jobs with a deadline, so that they never wait for other jobs to give
 * it back. Each deadline has its own. That for minutes is enough to read a statement. That for
 * seconds is enough to read one and to prove another. Keys of one deadline share it. */
#include "engine/state.h"

static bool is_on_standby_for(const ph_key *key, ph_deadline deadline)
{
    return key->is_on_standby && key->info.scheme->deadline == deadline;
}

uint64_t ph_standby_size(const ph_engine *engine, ph_deadline deadline)
{
    uint64_t bytes = 0;
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes = ph_max(bytes, is_on_standby_for(key, deadline) ? key->standby_bytes : 0);
    return bytes;
}

uint64_t ph_standby_used(const ph_engine *engine, ph_deadline deadline)
{
    uint64_t bytes = engine->reserved_for_checks[deadline];
    for (const ph_engine_task *task = engine->tasks; task; task = task->next) {
        if (ph_is_active(task) && ph_standby_of(task->job) == deadline)
            bytes += task->job->memory.witness;
    }
    return bytes;
}

uint64_t ph_standby_free(const ph_engine *engine, ph_deadline deadline)
{
    const uint64_t size = ph_standby_size(engine, deadline);
    return size - ph_min(size, ph_standby_used(engine, deadline));
}

uint64_t ph_set_aside(const ph_engine *engine)
{
    return ph_standby_free(engine, PH_DEADLINE_IN_MINUTES) +
           ph_standby_free(engine, PH_DEADLINE_IN_SECONDS);
}

uint64_t ph_standby_beside(const ph_engine *engine, ph_deadline deadline, uint64_t task_bytes)
{
    uint64_t bytes = ph_standby_size(engine, PH_DEADLINE_IN_SECONDS);
    if (deadline == PH_DEADLINE_IN_SECONDS)
        bytes -= ph_min(bytes, task_bytes);
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += ph_is_pinned(key) ? ph_key_footprint(key) : 0;
    return bytes + ph_standby_size(engine, PH_DEADLINE_IN_MINUTES);
}

ph_deadline ph_standby_for_reading(const ph_engine *engine, uint64_t bytes)
{
    ph_deadline soonest = PH_NO_DEADLINE;
    for (const ph_key *key = engine->keys; key; key = key->next) {
        if (key->is_on_standby && bytes <= key->reading_bytes &&
            key->info.scheme->deadline > soonest)
            soonest = key->info.scheme->deadline;
    }
    return soonest;
}

uint64_t ph_standby_wanted(const ph_engine *engine)
{
    uint64_t bytes = 0, sizes[PH_DEADLINE_COUNT] = {0};
    for (const ph_key *key = engine->keys; key; key = key->next) {
        const ph_deadline deadline = key->info.scheme->deadline;
        sizes[deadline] = ph_max(sizes[deadline], key->standby_bytes);
        if (deadline == PH_DEADLINE_IN_SECONDS && !key->is_on_standby)
            bytes += ph_key_footprint(key);
    }
    for (ph_deadline each = PH_DEADLINE_IN_MINUTES; each <= PH_DEADLINE_IN_SECONDS; each++)
        bytes += sizes[each] - ph_standby_size(engine, each);
    return bytes;
}

static bool can_all_jobs_run(const ph_engine *engine)
{
    for (const ph_engine_job *job = engine->jobs; job; job = job->next) {
        if (job->unfinished_tasks > 0 && ph_bytes_alone(job) > engine->settings.budget)
            return false;
    }
    return true;
}

static size_t count_usable_deadline_keys(const ph_engine *engine)
{
    size_t count = 0;
    for (const ph_key *key = engine->keys; key; key = key->next) {
        const ph_deadline deadline = key->info.scheme->deadline;
        count += deadline != PH_NO_DEADLINE &&
                 ph_bytes_alone_for(key, key->least_task_bytes) <= engine->settings.budget;
    }
    return count;
}

/* Standby only saves time, so it never takes memory that another proof with a deadline needs. */
bool ph_try_standby(ph_key *key)
{
    ph_engine *engine = key->engine;
    if (key->is_on_standby || key->standby_bytes == 0 || key->evicts_when_idle ||
        !engine->settings.keeps_keys || engine->settings.are_jobs_independent)
        return key->is_on_standby;
    const size_t usable_keys = count_usable_deadline_keys(engine);
    key->is_on_standby = true;
    const uint64_t to_load =
        ph_is_pinned(key) && key->place == PH_ON_DISK ? ph_key_footprint(key) : 0;
    key->is_on_standby = can_all_jobs_run(engine) &&
                         count_usable_deadline_keys(engine) >= usable_keys &&
                         ph_clear_room(engine, to_load);
    return key->is_on_standby;
}
