/* From a submission to a job: its tasks, and their memory. */
#include "base/clock.h"
#include "base/text.h"
#include "engine/state.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

ph_status ph_refuse_for_memory(const ph_engine *engine, uint64_t needed, uint64_t on_standby,
                               ph_error *error)
{
    char standby[96] = "", advice[64] = "";
    if (on_standby > 0)
        snprintf(standby, sizeof standby, " and %s that is kept for proofs with a deadline",
                 ph_format_bytes(on_standby).text);
    if (engine->advise) {
        const uint64_t limit =
            engine->advise(engine->advisor_data, needed + ph_standby_wanted(engine));
        snprintf(advice, sizeof advice, ". It fits with --memory-limit %" PRIu64 "M.",
                 ph_divide_up(limit, 1 << 20));
    }
    const uint64_t budget = engine->settings.budget;
    return ph_fail(error, PH_OVER_BUDGET,
                   "this job needs %s of memory (%s bytes), with the process's own%s, and the "
                   "limit is %s (%s bytes)%s",
                   ph_format_bytes(needed).text, PH_COUNT(needed), standby,
                   ph_format_bytes(budget).text, PH_COUNT(budget), advice);
}

static ph_status check_budget(const ph_key *key, const ph_task_memory *memory, ph_error *error)
{
    ph_engine *engine = key->engine;
    const uint64_t own = memory->witness + memory->lean_proving;
    ph_engine_lock(engine);
    const uint64_t needed = ph_bytes_alone_for(key, own);
    const uint64_t on_standby = ph_standby_beside(engine, key->info.scheme->deadline, own);
    const ph_status status = needed <= engine->settings.budget
                                 ? PH_OK
                                 : ph_refuse_for_memory(engine, needed, on_standby, error);
    ph_engine_unlock(engine);
    return status;
}

static uint64_t closable_bytes(const ph_key *key)
{
    return ph_is_closable(key) ? key->info.properties.open_bytes : 0;
}

/* With the lock held: whether a new task of this size, and each job in the engine, could run while
 * all of their keys are open. A job under a key that is in use adds nothing to those. */
static bool fits_beside_other_keys(const ph_key *own, uint64_t task_bytes)
{
    ph_engine *engine = own->engine;
    const uint64_t mark = ++engine->counter;
    uint64_t keys = 0, largest = 0;
    for (const ph_engine_job *job = engine->jobs; job; job = job->next) {
        ph_key *key = job->submission.key;
        if (!ph_has_work_left(job))
            continue;
        keys += key->mark == mark ? 0 : closable_bytes(key);
        key->mark = mark;
        if (ph_deadline_of(job) != PH_DEADLINE_IN_SECONDS)
            largest = ph_max(largest, job->memory.witness + job->memory.lean_proving);
    }
    const uint64_t others = keys - (own->mark == mark ? closable_bytes(own) : 0);
    const bool adds_key = own->mark != mark && closable_bytes(own) > 0;
    const uint64_t most = adds_key ? ph_max(task_bytes, largest) : task_bytes;
    return ph_bytes_alone_for(own, most) + others <= engine->settings.budget;
}

ph_status ph_engine_least_budget(uint64_t *bytes, const ph_key *key,
                                 const ph_statement_summary *summary, unsigned partitions,
                                 ph_error *error)
{
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, summary, partitions, error));
    ph_engine_lock(key->engine);
    *bytes = ph_bytes_alone_for(key, memory.witness + memory.lean_proving);
    ph_engine_unlock(key->engine);
    return PH_OK;
}

ph_status ph_engine_check_fit(const ph_key *key, const ph_statement_summary *summary,
                              unsigned partitions, ph_error *error)
{
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, summary, partitions, error));
    PH_TRY(check_budget(key, &memory, error));
    ph_engine_lock(key->engine);
    const bool fits = key->info.scheme->deadline != PH_NO_DEADLINE ||
                      fits_beside_other_keys(key, memory.witness + memory.lean_proving);
    ph_engine_unlock(key->engine);
    if (!fits)
        return ph_fail(error, PH_NO_SPACE,
                       "the keys of other jobs leave no memory for this one now. Try again later.");
    return PH_OK;
}

ph_status ph_engine_check_combine_fit(const ph_key *key, const ph_statement_summary *summary,
                                      unsigned partitions, ph_error *error)
{
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, summary, partitions, error));
    memory = (ph_task_memory){.lean_proving = memory.combining};
    return check_budget(key, &memory, error);
}

ph_status ph_engine_check_verify_fit(const ph_key *key, const ph_statement_summary *summary,
                                     ph_error *error)
{
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, summary, 1, error));
    return check_budget(key, &(ph_task_memory){.witness = memory.checking}, error);
}

static ph_status estimate(ph_task_memory *memory, const ph_submission *submission,
                          const ph_task_plan *plan, ph_error *error)
{
    const ph_key_info *key = &submission->key->info;
    const ph_statement_summary summary = ph_statement_summarize(submission->statement);
    const unsigned count = submission->partitions.count;
    const bool combines = submission->work == PH_COMBINE;
    PH_TRY(key->scheme->estimate(memory, key->opened, &summary,
                                 combines ? count : (unsigned)ph_min(plan->task_size, count),
                                 error));
    if (combines)
        *memory = (ph_task_memory){.proving = memory->combining, .lean_proving = memory->combining};
    memory->witness += ph_statement_held_bytes(submission->statement);
    return check_budget(submission->key, memory, error);
}

/* Each task is a run of wanted partitions that the plan puts together. */
static void divide_into_tasks(ph_engine_job *job, const ph_submission *submission,
                              const ph_task_plan *plan)
{
    const ph_partition_range wanted = submission->partitions;
    const bool combines = submission->work == PH_COMBINE;
    bool extends_last = false;
    memset(job->is_done, true, plan->partitions);
    for (unsigned k = wanted.first; k < wanted.first + wanted.count; k++) {
        if (!combines && submission->is_proved && submission->is_proved[k]) {
            extends_last = false;
            continue;
        }
        if (!extends_last || (!combines && k % plan->task_size == 0))
            job->tasks[job->task_count++] = (ph_partition_range){k, 0};
        job->tasks[job->task_count - 1].count++;
        job->queued_partitions++;
        job->is_done[k] = false;
        extends_last = true;
    }
    job->unfinished_tasks = job->task_count;
    job->needs_sharing = job->task_count > 1 && submission->key->info.scheme->share;
}

ph_status ph_engine_job_create(ph_engine_job **out, const ph_submission *given, ph_error *error)
{
    ph_submission resolved = *given;
    const ph_submission *submission = &resolved;
    const ph_key_info *key = &submission->key->info;
    const ph_statement *statement = submission->statement;
    assert(statement->scheme == key->scheme);
    ph_task_plan plan;
    ph_task_memory memory;
    PH_TRY(ph_plan_tasks(&plan, key->opened, statement, error));
    PH_TRY(ph_resolve_range(&resolved.partitions, plan.partitions, statement->input.name, error));
    PH_TRY(estimate(&memory, submission, &plan, error));

    ph_engine_job *job = calloc(1, sizeof *job);
    if (!job)
        return ph_fail_memory(error);
    job->submission = *submission;
    job->submission.name = job->name = strdup(submission->name);
    job->submission.is_proved = NULL;
    job->tasks = calloc(resolved.partitions.count, sizeof *job->tasks);
    job->is_done = calloc(plan.partitions, sizeof *job->is_done);
    job->memory = memory;
    job->arrived_at = ph_monotonic_seconds();
    ph_key_retain(submission->key);
    ph_statement_retain(submission->statement);
    if (!job->name || !job->tasks || !job->is_done) {
        ph_engine_job_free(job);
        return ph_fail_memory(error);
    }
    divide_into_tasks(job, submission, &plan);
    *out = job;
    return PH_OK;
}

void ph_engine_job_free(ph_engine_job *job)
{
    ph_statement_release(job->submission.statement);
    ph_key_release(job->submission.key);
    ph_buffer_free(&job->shared);
    free(job->is_done);
    free(job->tasks);
    free(job->name);
    free(job);
}
