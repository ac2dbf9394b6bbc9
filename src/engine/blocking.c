/* ph_engine_run. A job of one task runs on the caller's thread. The tasks of a larger job run on
 * threads of their own, so that they can overlap, and relay their phases to the caller's. */
#include "base/clock.h"
#include "engine/state.h"

#include <stdlib.h>

void ph_report_wait(ph_engine *engine, ph_engine_job *job, bool *has_waited)
{
    const ph_watcher *watcher = &job->submission.watcher;
    ph_engine_unlock(engine);
    if (!*has_waited && watcher->phase)
        watcher->phase(watcher->user, "wait", true);
    *has_waited = true;
    const bool goes_on = !watcher->progress || watcher->progress(watcher->user, 0);
    ph_engine_lock(engine);
    if (!goes_on) {
        ph_cancel_job(job);
        ph_reschedule(engine);
    }
}

void ph_end_wait(ph_engine *engine, const ph_engine_job *job, bool has_waited)
{
    const ph_watcher *watcher = &job->submission.watcher;
    if (!has_waited || !watcher->phase)
        return;
    ph_engine_unlock(engine);
    watcher->phase(watcher->user, "wait", false);
    ph_engine_lock(engine);
}

/* Returns null if the job stopped while its task was still in the queue. */
static ph_engine_task *await_admission(ph_engine *engine, ph_engine_job *job)
{
    bool has_waited = false;
    ph_engine_lock(engine);
    while (ph_queued_tasks(job) > 0) {
        if (*job->caller_cancels) {
            ph_cancel_job(job);
            ph_reschedule(engine);
        } else if (ph_monotonic_seconds() >= engine->next_deadline) {
            ph_reschedule(engine); /* There may be no supervisor to end the wait for a batch. */
        } else {
            ph_engine_wait(engine, ph_monotonic_seconds() + PH_CANCEL_POLL_SECONDS);
            if (ph_queued_tasks(job) > 0)
                ph_report_wait(engine, job, &has_waited);
        }
    }
    ph_end_wait(engine, job, has_waited);
    ph_engine_task *task = engine->tasks;
    while (task && task->job != job)
        task = task->next;
    ph_engine_unlock(engine);
    return task;
}

static void remove_job(ph_engine *engine, const ph_engine_job *job, const ph_engine_task *task)
{
    ph_engine_lock(engine);
    for (ph_engine_task **link = &engine->tasks; *link; link = &(*link)->next) {
        if (*link == task) {
            *link = task->next;
            break;
        }
    }
    ph_engine_job **link = &engine->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    ph_engine_unlock(engine);
}

/* Takes over the job. */
static ph_status run_here(ph_engine *engine, ph_engine_job *job, const atomic_bool *is_cancelled,
                          ph_error *error)
{
    job->caller_cancels = is_cancelled;
    ph_status status = ph_enqueue(engine, &(ph_ticket){0}, job, error);
    if (status == PH_OK) {
        ph_engine_task *task = await_admission(engine, job);
        if (task)
            ph_run_task(task);
        remove_job(engine, job, task);
        free(task);
        status = job->unfinished_tasks == 0 ? PH_OK : job->status;
        *error = job->error;
    }
    ph_engine_job_free(job);
    return status;
}

/* Passes the callbacks of a job's threads to the thread that waits for it. */
typedef struct {
    const ph_submission *submission;
    ph_error *error;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* A phase that the caller has yet to pass to its watcher, or null. Its task waits meanwhile. */
    const char *phase;
    bool is_starting;
    double fraction;
    bool has_finished;
    ph_status status;
} relay;

static void relay_phase(void *user, const char *name, bool is_starting)
{
    relay *r = user;
    pthread_mutex_lock(&r->lock);
    r->phase = name;
    r->is_starting = is_starting;
    r->fraction = 0;
    pthread_cond_broadcast(&r->changed);
    while (r->phase)
        pthread_cond_wait(&r->changed, &r->lock);
    pthread_mutex_unlock(&r->lock);
}

static bool relay_progress(void *user, double fraction)
{
    relay *r = user;
    pthread_mutex_lock(&r->lock);
    r->fraction = fraction;
    pthread_mutex_unlock(&r->lock);
    return true;
}

static void relay_activity(void *user, const ph_activity *activity)
{
    const ph_watcher *watcher = &((const relay *)user)->submission->watcher;
    if (watcher->activity)
        watcher->activity(watcher->user, activity);
}

static void relay_start(void *user)
{
    const ph_submission *submission = ((const relay *)user)->submission;
    submission->started(submission->user);
}

static void relay_result(void *user, unsigned partition, const ph_result *result,
                         const ph_times *times)
{
    const ph_submission *submission = ((const relay *)user)->submission;
    submission->proved(submission->user, partition, result, times);
}

static void relay_end(void *user, ph_status status, const char *message, const ph_times *times)
{
    (void)times;
    relay *r = user;
    pthread_mutex_lock(&r->lock);
    r->status = ph_fail(r->error, status, "%s", message);
    r->has_finished = true;
    pthread_cond_broadcast(&r->changed);
    pthread_mutex_unlock(&r->lock);
}

/* Calls the caller's watcher, and passes on its cancellation, until the job has finished. */
static void follow(ph_engine *engine, ph_ticket ticket, relay *r, const atomic_bool *is_cancelled)
{
    const ph_watcher *watcher = &r->submission->watcher;
    bool is_in_phase = false;
    pthread_mutex_lock(&r->lock);
    while (!r->has_finished) {
        const char *phase = r->phase;
        const double fraction = r->fraction;
        is_in_phase = phase ? r->is_starting : is_in_phase;
        pthread_mutex_unlock(&r->lock);
        if (phase && watcher->phase)
            watcher->phase(watcher->user, phase, is_in_phase);
        if (*is_cancelled ||
            (is_in_phase && watcher->progress && !watcher->progress(watcher->user, fraction)))
            ph_engine_cancel(engine, ticket);
        pthread_mutex_lock(&r->lock);
        if (phase) {
            r->phase = NULL;
            pthread_cond_broadcast(&r->changed);
        }
        if (!r->phase && !r->has_finished)
            ph_await_until(&r->changed, &r->lock, ph_monotonic_seconds() + PH_CANCEL_POLL_SECONDS);
    }
    pthread_mutex_unlock(&r->lock);
}

/* Takes over the job. */
static ph_status run_on_threads(ph_engine *engine, ph_engine_job *job,
                                const ph_submission *submission, const atomic_bool *is_cancelled,
                                ph_error *error)
{
    relay r = {.submission = submission, .error = error, .lock = PTHREAD_MUTEX_INITIALIZER};
    ph_monotonic_condition_init(&r.changed);
    job->submission.watcher = (ph_watcher){relay_phase, relay_progress, &r, relay_activity};
    job->submission.started = submission->started ? relay_start : NULL;
    job->submission.proved = relay_result;
    job->submission.finished = relay_end;
    job->submission.user = &r;
    ph_ticket ticket = 0;
    const ph_status status = ph_enqueue(engine, &ticket, job, error);
    if (status == PH_OK)
        follow(engine, ticket, &r, is_cancelled);
    else
        ph_engine_job_free(job);
    pthread_cond_destroy(&r.changed);
    pthread_mutex_destroy(&r.lock);
    return status == PH_OK ? r.status : status;
}

ph_status ph_engine_run(ph_engine *engine, const ph_submission *submission,
                        const atomic_bool *is_cancelled, ph_error *error)
{
    if (*is_cancelled)
        return ph_fail(error, PH_CANCELLED, "cancelled");
    ph_engine_job *job = NULL;
    PH_TRY(ph_engine_job_create(&job, submission, error));
    return job->task_count == 1 ? run_here(engine, job, is_cancelled, error)
                                : run_on_threads(engine, job, submission, is_cancelled, error);
}
