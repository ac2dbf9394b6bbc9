/* From a submission to a job: its tasks, and their memory. */
#include "base/clock.h"
#include "base/text.h"
#include "engine/state.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

ph_status ph_refuse_for_memory(const ph_engine *engine, uint64_t needed, uint64_t on_standby,
                               ph_error *error)
{
    char standby[96] = "";
    if (on_standby > 0)
        snprintf(standby, sizeof standby, " and %s that is kept for proofs with a deadline",
                 ph_format_bytes(on_standby).text);
    return ph_fail(
        error, PH_OVER_BUDGET,
        "this job needs %s of memory (%s bytes), with the process's own%s, and the limit is %s",
        ph_format_bytes(needed).text, PH_COUNT(needed), standby,
        ph_format_bytes(engine->settings.budget).text);
}

static uint64_t least_budget(uint64_t *on_standby, const ph_key *key, const ph_task_memory *memory)
{
    const uint64_t own = memory->witness + memory->lean_proving;
    ph_engine_lock(key->engine);
    *on_standby = ph_standby_beside(key->engine, key->info.scheme->deadline, own);
    const uint64_t bytes = ph_bytes_alone_for(key->engine, key->info.scheme->deadline, own);
    ph_engine_unlock(key->engine);
    return bytes;
}

static ph_status check_budget(const ph_key *key, const ph_task_memory *memory, ph_error *error)
{
    uint64_t on_standby = 0;
    const uint64_t needed = least_budget(&on_standby, key, memory);
    return needed <= key->engine->settings.budget
               ? PH_OK
               : ph_refuse_for_memory(key->engine, needed, on_standby, error);
}

ph_status ph_engine_least_budget(uint64_t *bytes, const ph_key *key,
                                 const ph_statement_summary *summary, unsigned partitions,
                                 ph_error *error)
{
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, summary, partitions, error));
    *bytes = least_budget(&(uint64_t){0}, key, &memory);
    return PH_OK;
}

ph_status ph_engine_check_fit(const ph_key *key, const ph_statement_summary *summary,
                              unsigned partitions, ph_error *error)
{
    ph_task_memory memory;
    PH_TRY(key->info.scheme->estimate(&memory, key->info.opened, summary, partitions, error));
    return check_budget(key, &memory, error);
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
    else if (submission->work == PH_SYNTHESIZE_ONLY)
        *memory = (ph_task_memory){.witness = memory->witness};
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
    for (unsigned k = wanted.first; k < wanted.first + wanted.count; k++) {
        if (!combines && submission->is_proved && submission->is_proved[k]) {
            extends_last = false;
            continue;
        }
        if (!extends_last || (!combines && k % plan->task_size == 0))
            job->tasks[job->task_count++] = (ph_partition_range){k, 0};
        job->tasks[job->task_count - 1].count++;
        job->queued_partitions++;
        extends_last = true;
    }
    job->unfinished_tasks = job->task_count;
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
    job->is_reported = calloc(resolved.partitions.count, sizeof *job->is_reported);
    job->memory = memory;
    job->arrived_at = ph_monotonic_seconds();
    ph_key_retain(submission->key);
    ph_statement_retain(submission->statement);
    if (!job->name || !job->tasks || !job->is_reported) {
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
    free(job->is_reported);
    free(job->tasks);
    free(job->name);
    free(job);
}
