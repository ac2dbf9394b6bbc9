#include "base/job.h"

#include <pthread.h>

#define NONE_FAILED UINT64_MAX

typedef struct {
    ph_job *job;
    ph_task *task;
    void *context;
    pthread_mutex_t lock;
    atomic_uint_fast64_t failed_index;
    ph_status status;
} batch;

static ph_status poll_watcher(ph_job *job, ph_error *error)
{
    if (!job->watcher.progress)
        return PH_OK;
    const double done = (double)atomic_load(&job->steps_done);
    const double fraction = job->steps_expected ? done / (double)job->steps_expected : 0;
    if (job->watcher.progress(job->watcher.user, fraction < 1 ? fraction : 1))
        return PH_OK;
    return ph_fail(error, PH_CANCELLED, "cancelled");
}

static void run_task(void *context, uint64_t index, unsigned worker)
{
    batch *tasks = context;
    if (index > atomic_load(&tasks->failed_index))
        return;
    ph_error error;
    ph_status status = tasks->task(tasks->context, index, worker, &error);
    atomic_fetch_add(&tasks->job->steps_done, 1);
    if (status == PH_OK && worker == 0)
        status = poll_watcher(tasks->job, &error);
    if (status == PH_OK)
        return;
    pthread_mutex_lock(&tasks->lock);
    if (index < atomic_load(&tasks->failed_index)) {
        atomic_store(&tasks->failed_index, index);
        tasks->status = status;
        tasks->job->error = error;
    }
    pthread_mutex_unlock(&tasks->lock);
}

ph_status ph_job_run(ph_job *job, uint64_t count, ph_task *task, void *context)
{
    batch tasks = {job, task, context, PTHREAD_MUTEX_INITIALIZER, NONE_FAILED, PH_OK};
    ph_pool_run(job->pool, count, run_task, &tasks, job->is_paused);
    pthread_mutex_destroy(&tasks.lock);
    return tasks.status == PH_OK ? ph_job_poll(job) : tasks.status;
}

enum { STEPS_PER_PART = 256 };

typedef struct {
    ph_job *job;
    ph_part_task *task;
    void *context;
    atomic_bool is_cancelled;
} parts;

typedef struct {
    parts *all;
    unsigned worker;
    uint64_t steps; /* Those that the whole job has been given. */
} part_watcher;

static bool watch_part(void *user, double fraction)
{
    part_watcher *w = user;
    const uint64_t steps = (uint64_t)(fraction * (STEPS_PER_PART - 1));
    if (steps > w->steps) {
        atomic_fetch_add(&w->all->job->steps_done, steps - w->steps);
        w->steps = steps;
    }
    if (w->worker == 0 && poll_watcher(w->all->job, &(ph_error){0}) != PH_OK)
        atomic_store(&w->all->is_cancelled, true);
    return !atomic_load(&w->all->is_cancelled);
}

static ph_status run_part(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    parts *all = context;
    part_watcher watcher = {.all = all, .worker = worker};
    ph_job part = {.watcher = {.progress = watch_part, .user = &watcher},
                   .is_lean = all->job->is_lean};
    const ph_status status = all->task(all->context, index, worker, &part);
    atomic_fetch_add(&all->job->steps_done, STEPS_PER_PART - 1 - watcher.steps);
    if (status != PH_OK)
        *error = part.error;
    return status;
}

ph_status ph_job_run_parts(ph_job *job, uint64_t count, ph_part_task *task, void *context)
{
    ph_job_expect(job, count * STEPS_PER_PART);
    return ph_job_run(job, count, run_part, &(parts){.job = job, .task = task, .context = context});
}

ph_status ph_job_poll(ph_job *job)
{
    return poll_watcher(job, &job->error);
}

void ph_job_phase(ph_job *job, const char *name)
{
    if (job->watcher.phase && job->phase)
        job->watcher.phase(job->watcher.user, job->phase, false);
    job->phase = name;
    ph_job_expect(job, 0);
    if (job->watcher.phase && name)
        job->watcher.phase(job->watcher.user, name, true);
}

void ph_job_report(const ph_job *job, const ph_activity *activity)
{
    if (job->watcher.activity)
        job->watcher.activity(job->watcher.user, activity);
}

void ph_job_expect(ph_job *job, uint64_t steps)
{
    job->steps_expected = steps;
    atomic_store(&job->steps_done, 0);
}

ph_status ph_job_advance(ph_job *job, uint64_t steps)
{
    atomic_fetch_add(&job->steps_done, steps);
    return ph_job_poll(job);
}

static bool poll_parent(void *parent, double fraction)
{
    (void)fraction;
    return ph_job_poll(parent) == PH_OK;
}

ph_job ph_job_within(ph_job *parent)
{
    return (ph_job){.pool = parent->pool,
                    .watcher = {.progress = poll_parent, .user = parent},
                    .is_paused = parent->is_paused,
                    .is_lean = parent->is_lean};
}

ph_status ph_job_return(ph_job *parent, const ph_job *part, ph_status status)
{
    if (status != PH_OK)
        parent->error = part->error;
    return status;
}
