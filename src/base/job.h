/* One caller's operation: where it runs, who watches it, and why it failed. */
#ifndef PH_BASE_JOB_H
#define PH_BASE_JOB_H

#include "base/activity.h"
#include "base/pool.h"
#include "base/scratch.h"
#include "base/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The callbacks are optional, and are called only on the thread that owns the job. */
typedef struct {
    void (*phase)(void *user, const char *name, bool is_starting);
    /* `fraction` is of the current phase. Returning false cancels the job. */
    bool (*progress)(void *user, double fraction);
    void *user;
    void (*activity)(void *user, const ph_activity *activity);
} ph_watcher;

/* Start from {.pool = pool}, with a watcher if there is one. */
typedef struct {
    ph_pool *pool;
    ph_watcher watcher;
    /* Optional, as in ph_pool_run. Whoever sets it makes the watcher's `progress` wait meanwhile.
     * So poll every few hundredths of a second, and never while holding a lock. */
    const atomic_bool *is_paused;
    uint64_t memory_limit; /* For the whole process, or zero. See limit.h. */
    bool is_lean;          /* Operations give up a little speed for less memory. */
    ph_scratch scratch;    /* The working memory of its quotient and MSMs. */
    bool keeps_scratch;    /* Whoever made the job frees `scratch`, so a proof need not. */
    ph_error error;
    const char *phase;
    uint64_t steps_expected;
    atomic_uint_fast64_t steps_done;
} ph_job;

/* One of a job's parallel tasks. `worker` is as in ph_pool_task. */
typedef ph_status ph_task(void *context, uint64_t index, unsigned worker, ph_error *error);

/* Runs tasks in parallel, polling for cancellation between them. After a failure the rest are
 * skipped, and the job gets the error of the lowest index that failed. */
ph_status ph_job_run(ph_job *job, uint64_t count, ph_task *task, void *context);

/* A task that is long, or calls code that wants a job. Its job is for polling and for the message,
 * and runs no tasks. */
typedef ph_status ph_part_task(void *context, uint64_t index, unsigned worker, ph_job *part);

/* As ph_job_run, and sets the phase's steps. The parts' progress counts towards the job's. The part
 * on the job's own thread polls the watcher, and if that cancels the job, every part is cancelled.
 */
ph_status ph_job_run_parts(ph_job *job, uint64_t count, ph_part_task *task, void *context);

/* Reports progress, and returns PH_CANCELLED if the watcher asks for that. */
ph_status ph_job_poll(ph_job *job);

/* Ends the current phase, if any, and starts the one named, if not null. */
void ph_job_phase(ph_job *job, const char *name);

void ph_job_report(const ph_job *job, const ph_activity *activity);

/* Sets how many steps the phase has. Each finished task of ph_job_run is one step. */
void ph_job_expect(ph_job *job, uint64_t steps);

/* Records steps done outside ph_job_run, and polls. */
ph_status ph_job_advance(ph_job *job, uint64_t steps);

/* A job for a step of the parent's phase, which counts its progress apart and names no phases.
 * ph_job_return hands on its status, and with a failure its message. */
ph_job ph_job_within(ph_job *parent);
ph_status ph_job_return(ph_job *parent, const ph_job *part, ph_status status);

static inline unsigned ph_job_threads(const ph_job *job)
{
    return ph_pool_threads(job->pool);
}

#endif
