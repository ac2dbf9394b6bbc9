/* Takes one admitted task through the stages, without the lock except where it says so. */
#include "base/clock.h"
#include "engine/state.h"

#include <assert.h>
#include <math.h>

typedef struct {
    ph_engine_task *task;
    const ph_submission *submission;
    ph_job job;
    bool has_watcher; /* Whether the submission's watcher sees this task's phases. */
    ph_stage_span span;
    ph_times times;
    void *witness;
    unsigned result_count;
    /* The last result is kept until the task has left the pipeline, so that storing it delays no
     * other proof. */
    unsigned last_partition;
    ph_result last_result;
} task_run;

static void end_span(task_run *run, double at)
{
    const ph_engine_settings *settings = &run->task->engine->settings;
    run->span.end = at;
    run->times.in[run->span.stage] += at - run->span.start;
    if (settings->observe && at > run->span.start)
        settings->observe(settings->user, &run->span);
    run->span.start = at;
}

/* A null `name` stands for the stage's. */
static void begin_span(task_run *run, ph_stage stage, const char *name, double at)
{
    end_span(run, at);
    run->span.stage = stage;
    run->span.name = name ? name : PH_STAGE_NAMES[stage];
}

static bool is_job_stopping(const task_run *run)
{
    const ph_engine_job *job = run->task->job;
    return job->is_stopping || (job->caller_cancels && *job->caller_cancels);
}

static bool is_stopping(const task_run *run)
{
    return is_job_stopping(run) || run->task->is_giving_up;
}

static ph_status check_not_stopping(task_run *run)
{
    return is_stopping(run) ? ph_fail(&run->job.error, PH_CANCELLED, "cancelled") : PH_OK;
}

/* With the lock held. */
static void await_change(const ph_engine_task *task)
{
    const double pause = task->job->caller_cancels ? PH_CANCEL_POLL_SECONDS : INFINITY;
    ph_engine_wait(task->engine, ph_monotonic_seconds() + pause);
}

/* With the lock held. A task that is stopping returns without a turn. */
static void await_turn(task_run *run)
{
    ph_engine_task *task = run->task;
    task->state = PH_TASK_READY;
    ph_grant_turns(task->engine);
    bool has_waited = false;
    while (!is_stopping(run) && task->state == PH_TASK_READY) {
        await_change(task);
        if (task->job->caller_cancels && task->state == PH_TASK_READY)
            ph_report_wait(task->engine, task->job, &has_waited);
    }
    ph_end_wait(task->engine, task->job, has_waited);
    ph_await_unmapping(task->engine, ph_standby_of(task->job));
}

/* The pool's threads have left the task's work by themselves, so only its own thread waits here. */
static void wait_while_paused(task_run *run)
{
    const ph_engine_task *task = run->task;
    if (!task->is_paused)
        return;
    const ph_stage_span interrupted = run->span;
    begin_span(run, PH_QUEUED, NULL, ph_monotonic_seconds());
    ph_engine_lock(task->engine);
    while (task->is_paused && !is_stopping(run))
        await_change(task);
    ph_engine_unlock(task->engine);
    begin_span(run, interrupted.stage, interrupted.name, ph_monotonic_seconds());
}

/* A watcher follows one task at a time: the first that asks, until its stage ends. */
static void take_watcher(task_run *run)
{
    run->has_watcher =
        run->has_watcher || !atomic_exchange(&run->task->job->is_watcher_taken, true);
}

static void end_stage(task_run *run)
{
    ph_job_phase(&run->job, NULL);
    if (run->has_watcher)
        run->task->job->is_watcher_taken = false;
    run->has_watcher = false;
}

static void on_phase(void *user, const char *name, bool is_starting)
{
    task_run *run = user;
    const ph_watcher *watcher = &run->submission->watcher;
    if (is_starting)
        wait_while_paused(run);
    if (is_starting && run->span.stage == PH_PROVING) {
        take_watcher(run);
        begin_span(run, PH_PROVING, name, ph_monotonic_seconds());
    }
    if (run->has_watcher && watcher->phase)
        watcher->phase(watcher->user, name, is_starting);
}

static bool on_progress(void *user, double fraction)
{
    task_run *run = user;
    wait_while_paused(run);
    const ph_watcher *watcher = &run->submission->watcher;
    const bool is_shown = run->has_watcher && run->job.phase && watcher->progress;
    return !is_stopping(run) && (!is_shown || watcher->progress(watcher->user, fraction));
}

static void on_activity(void *user, const ph_activity *activity)
{
    const task_run *run = user;
    const ph_submission *submission = run->submission;
    ph_engine *engine = run->task->engine;
    if (activity->kind == PH_FALLBACK) {
        ph_engine_lock(engine);
        engine->totals.fallbacks++;
        ph_engine_unlock(engine);
    }
    if (engine->settings.observe_activity)
        engine->settings.observe_activity(engine->settings.user, submission->name, activity);
    if (submission->watcher.activity)
        submission->watcher.activity(submission->watcher.user, activity);
}

static void report(const task_run *run, unsigned partition, const ph_result *result,
                   const ph_times *times)
{
    const ph_submission *submission = run->submission;
    if (partition != PH_WHOLE_STATEMENT) {
        bool *is_done = &run->task->job->is_done[partition];
        if (*is_done)
            return;
        *is_done = true;
    }
    submission->proved(submission->user, partition, result, times);
}

static void on_result(void *user, unsigned partition, const ph_result *result)
{
    task_run *run = user;
    const ph_partition_range task = run->task->partitions;
    assert(partition >= task.first && partition - task.first < task.count);
    if (++run->result_count < task.count) {
        if (!is_job_stopping(run))
            report(run, partition, result, &(ph_times){0});
        return;
    }
    run->last_partition = partition;
    ph_result_copy(&run->last_result, result, &run->job.error);
}

static ph_status synthesize(task_run *run)
{
    const ph_submission *submission = run->submission;
    const ph_key_info *key = &submission->key->info;
    ph_status status = PH_OK;
    if (run->task->was_first)
        take_watcher(run);
    if (run->task->loads_key) {
        begin_span(run, PH_LOADING, NULL, ph_monotonic_seconds());
        status = ph_key_load(submission->key, &run->job);
    }
    begin_span(run, PH_SYNTHESIZING, NULL, ph_monotonic_seconds());
    /* A key that could not be loaded is read from its file, so only a cancellation matters. */
    if (status != PH_CANCELLED)
        status = check_not_stopping(run);
    if (status == PH_OK)
        status = key->scheme->synthesize(&run->witness, key->opened, submission->statement,
                                         run->task->partitions, &run->job);
    end_stage(run);
    return status;
}

static ph_status begin_turn(task_run *run)
{
    ph_engine *engine = run->task->engine;
    begin_span(run, PH_QUEUED, NULL, ph_monotonic_seconds());
    ph_engine_lock(engine);
    await_turn(run);
    run->job.scratch = run->task->inherited;
    run->task->inherited = (ph_scratch){0};
    ph_engine_unlock(engine);
    PH_TRY(check_not_stopping(run));
    begin_span(run, PH_PROVING, NULL, ph_monotonic_seconds());
    run->job.is_lean = run->task->job->is_lean;
    run->job.memory_limit = engine->settings.budget == UINT64_MAX ? 0 : engine->settings.budget;
    run->job.pool = run->task->is_single_threaded ? engine->serial_pool : engine->settings.pool;
    return PH_OK;
}

/* The proof did not verify. The back end has ruled out the device, which leaves the key and the
 * input or its generator. */
static ph_status compare_key(task_run *run, ph_status failure)
{
    const ph_submission *submission = run->submission;
    ph_job_phase(&run->job, "hash key");
    PH_TRY(ph_key_hash(submission->key, &run->job));
    PH_TRY(ph_key_check_history(submission->key, &submission->key_digest, &run->job.error));
    if (failure != PH_INVALID)
        return failure;
    return ph_fail(&run->job.error, PH_INVALID,
                   "%s does not satisfy the circuit of %s, so there is no proof. Two copies of "
                   "that key agree, so it is unlikely to be damaged.",
                   submission->statement->input.name, submission->key->info.name);
}

static void record_damage(ph_key *key, const ph_error *cause)
{
    ph_engine_lock(key->engine);
    key->damage = *cause;
    ph_engine_unlock(key->engine);
}

/* The rest of its batch waits for it, so it takes the whole pool. If it gives up, the job's next
 * task to get a turn starts again. */
static ph_status share(task_run *run)
{
    ph_engine_task *task = run->task;
    ph_engine_job *job = task->job;
    const ph_key_info *key = &run->submission->key->info;
    ph_pool *own_pool = run->job.pool;
    run->job.pool = task->engine->settings.pool;
    PH_TRY(key->scheme->share(&job->shared, key->opened, run->submission->statement, job->is_done,
                              &run->job));
    run->job.pool = own_pool;
    ph_engine_lock(task->engine);
    job->needs_sharing = task->is_sharing = false;
    ph_grant_turns(task->engine);
    ph_engine_unlock(task->engine);
    return PH_OK;
}

static ph_status prove(task_run *run)
{
    ph_key *key = run->submission->key;
    PH_TRY(begin_turn(run));
    ph_status status = run->task->is_sharing ? share(run) : PH_OK;
    if (status == PH_OK)
        status = key->info.scheme->prove((ph_result_sink){on_result, run}, key->info.opened,
                                         run->witness, run->task->job->shared.data, &run->job);
    assert(status != PH_OK || run->result_count == run->task->partitions.count);
    if (status == PH_OK && !run->last_result.proof)
        status = ph_fail_memory(&run->job.error);
    else if (status == PH_OK)
        key->has_proved = true;
    else if (ph_fault_of(status) == PH_KEY_FAULT)
        record_damage(key, &run->job.error);
    else if ((status == PH_INVALID || status == PH_GENERATOR_ERROR) &&
             *run->submission->key_digest.text)
        status = compare_key(run, status);
    end_stage(run);
    return status;
}

static ph_status combine(task_run *run)
{
    const ph_submission *submission = run->submission;
    const ph_key_info *key = &submission->key->info;
    PH_TRY(begin_turn(run));
    ph_job_phase(&run->job, "combine");
    run->last_partition = PH_WHOLE_STATEMENT;
    const ph_status status =
        key->scheme->combine(&run->last_result, key->opened, submission->statement,
                             submission->parts, submission->partitions.count, &run->job);
    end_stage(run);
    return status;
}

static ph_status work(task_run *run)
{
    if (run->submission->work == PH_COMBINE)
        return combine(run);
    PH_TRY(synthesize(run));
    const ph_status status = prove(run);
    run->submission->key->info.scheme->free_witness(run->witness);
    return status;
}

/* Returns whether the task has succeeded, and its job still wants the result. */
static bool leave_pipeline(task_run *run, ph_status status)
{
    ph_engine_task *task = run->task;
    ph_engine_job *job = task->job;
    ph_engine_lock(task->engine);
    if (status == PH_OK && task->holds_proving_memory)
        ph_count_proof(task);
    ph_release_task_memory(task);
    task->state = PH_TASK_REPORTING;
    const bool has_given_up = status == PH_CANCELLED && task->is_giving_up && !job->is_stopping;
    if (has_given_up)
        ph_requeue_task(task);
    else if (status != PH_OK)
        ph_stop_job(job, status, &run->job.error);
    const bool has_succeeded = !job->is_stopping && !has_given_up;
    job->unfinished_tasks -= has_succeeded;
    for (size_t i = 0; !has_succeeded && i < PH_STAGE_COUNT; i++)
        job->unreported.in[i] += run->times.in[i];
    if (!has_given_up)
        ph_age_waiting_jobs(task);
    ph_reschedule_after(task, &run->job.scratch);
    ph_engine_unlock(task->engine);
    return has_succeeded;
}

static void record_time_in_queue(task_run *run)
{
    const ph_engine_task *task = run->task;
    run->span = (ph_stage_span){.job = task->job->name,
                                .partition = task->partitions.first,
                                .name = PH_STAGE_NAMES[PH_QUEUED],
                                .start = task->queued_at};
    if (task->filling_since > 0) {
        const double deadline = task->job->arrived_at + task->engine->settings.batch_wait;
        begin_span(run, PH_FILLING, NULL, task->filling_since);
        begin_span(run, PH_QUEUED, NULL,
                   deadline < task->admitted_at ? deadline : task->admitted_at);
    }
    begin_span(run, PH_QUEUED, NULL, task->admitted_at);
    run->span.is_admitted = true;
    run->span.lane = task->lane;
}

/* The task and its job may be freed as soon as the lock is released. */
static void mark_ended(ph_engine_task *task)
{
    ph_engine *engine = task->engine;
    ph_engine_lock(engine);
    task->state = PH_TASK_ENDED;
    pthread_cond_broadcast(&engine->changed);
    ph_engine_unlock(engine);
}

void *ph_run_task(void *task)
{
    task_run run = {.task = task};
    ph_engine *engine = run.task->engine;
    ph_engine_lock(engine); /* Admission is still filling in the task until it releases the lock. */
    ph_await_unmapping(engine, run.task->loads_key ? PH_NO_DEADLINE : ph_standby_of(run.task->job));
    const ph_engine_job *job = run.task->job;
    ph_engine_unlock(engine);
    const ph_submission *submission = run.submission = &job->submission;
    const bool synthesizes_on_pool = job->caller_cancels || ph_deadline_of(job) != PH_NO_DEADLINE;
    run.job = (ph_job){.pool = synthesizes_on_pool ? engine->settings.pool : engine->serial_pool,
                       .watcher = {on_phase, on_progress, &run, on_activity},
                       .is_paused = &run.task->is_paused,
                       .keeps_scratch = true};
    record_time_in_queue(&run);
    if (submission->started)
        submission->started(submission->user);
    ph_status status = work(&run);
    if (status == PH_OK && is_job_stopping(&run))
        status = check_not_stopping(&run);
    end_span(&run, ph_monotonic_seconds());
    if (leave_pipeline(&run, status) && run.last_result.proof)
        report(&run, run.last_partition, &run.last_result, &run.times);
    ph_result_free(&run.last_result);
    mark_ended(run.task);
    return NULL;
}
