/* Proving a job in its context's engine. */
#include "api/job.h"

#include "base/limit.h"

#include <stdlib.h>

typedef struct {
    proofhouse_job *job;
    ph_call *call;
    ph_submission submission;
    ph_result *parts; /* A part stays empty if there was no memory to copy it. */
} proving;

static void keep_result(void *user, unsigned partition, const ph_result *result,
                        const ph_times *times)
{
    (void)times;
    const proving *p = user;
    ph_error ignored;
    if (partition == PH_WHOLE_STATEMENT) {
        ph_result_copy(&p->job->result, result, &ignored);
        return;
    }
    ph_result_copy(&p->parts[partition - p->submission.partitions.first], result, &ignored);
    p->job->partitions_proved++;
}

static ph_status run(proving *p, ph_work work)
{
    p->submission.work = work;
    return ph_engine_run(p->job->context->engine, &p->submission, &p->job->is_cancelled,
                         &p->call->job.error);
}

static ph_status check_memory(const proving *p, const ph_task_plan *plan)
{
    ph_job *work = &p->call->job;
    const ph_statement *statement = p->job->statement;
    const ph_statement_summary summary = ph_statement_summarize(statement);
    uint64_t needed = 0;
    PH_TRY(ph_engine_least_budget(&needed, p->submission.key, &summary,
                                  (unsigned)ph_min(plan->task_size, p->submission.partitions.count),
                                  &work->error));
    needed += ph_statement_held_bytes(statement);
    return work->memory_limit == 0 || needed <= work->memory_limit ? PH_OK
                                                                   : ph_refuse_limit(work, needed);
}

static ph_status prove_and_combine(proving *p, const ph_task_plan *plan)
{
    const ph_scheme *scheme = p->job->statement->scheme;
    const unsigned count = p->submission.partitions.count;
    ph_error *error = &p->call->job.error;
    PH_TRY(check_memory(p, plan));
    PH_TRY(run(p, PH_PROVE));
    for (unsigned i = 0; i < count; i++) {
        if (!p->parts[i].proof)
            return ph_fail_memory(error);
    }
    if (!scheme->has_costly_combine)
        return ph_combine_quickly(&p->job->result, scheme, p->parts, count, error);
    p->submission.parts = p->parts;
    PH_TRY(run(p, PH_COMBINE));
    return p->job->result.proof ? PH_OK : ph_fail_memory(error);
}

static ph_status prove(proofhouse_job *job, const proofhouse_key *key, ph_call *call)
{
    ph_error *error = &call->job.error;
    const ph_key_info *info = ph_key_describe(key->key);
    if (key->context != job->context)
        return ph_fail(error, PH_BAD_ARGUMENT, "the key and the job are of different contexts");
    if (!job->statement)
        PH_TRY(ph_statement_parse(&job->statement, info->scheme, &job->input,
                                  job->statement_context, error));
    const ph_statement *statement = job->statement;
    if (statement->scheme != info->scheme)
        return ph_fail(error, PH_BAD_INPUT, "%s is a %s key, but %s is for %s", info->name,
                       info->scheme->name, statement->input.name, statement->scheme->name);
    ph_task_plan plan;
    ph_partition_range range = job->chosen;
    PH_TRY(ph_plan_tasks(&plan, info->opened, statement, error));
    PH_TRY(ph_resolve_range(&range, plan.partitions, statement->input.name, error));
    job->view.partitions = range.count;

    proving p = {.job = job, .call = call, .parts = calloc(range.count, sizeof *p.parts)};
    p.submission = (ph_submission){.name = "job",
                                   .key = key->key,
                                   .statement = job->statement,
                                   .priority = PH_NORMAL,
                                   .partitions = range,
                                   .watcher = call->job.watcher,
                                   .proved = keep_result,
                                   .user = &p};
    const ph_status status = p.parts ? prove_and_combine(&p, &plan) : ph_fail_memory(error);
    ph_results_free(p.parts, range.count);
    return status;
}

proofhouse_status proofhouse_job_prove(proofhouse_job *job, const proofhouse_key *key,
                                       const proofhouse_monitor *monitor, proofhouse_error *error)
{
    if (!job)
        return ph_refuse_null("the job", error);
    ph_result_free(&job->result);
    job->partitions_proved = 0;
    ph_call call;
    ph_status status = ph_job_call_begin(&call, job, monitor);
    if (status == PH_OK)
        status = key ? prove(job, key, &call)
                     : ph_fail(&call.job.error, PH_BAD_ARGUMENT, "the key must not be null");
    return ph_job_call_end(&call, job, status, error);
}

static proofhouse_status prove_to_json(char **proof_json, char **public_json,
                                       const proofhouse_key *key, proofhouse_input input,
                                       const proofhouse_generator *generator,
                                       const proofhouse_monitor *monitor, proofhouse_error *error)
{
    if (proof_json)
        *proof_json = NULL;
    if (public_json)
        *public_json = NULL;
    if (!key || !proof_json || !public_json)
        return ph_refuse_null(key ? "the places for the results" : "the key", error);
    const ph_key_info *info = ph_key_describe(key->key);
    ph_error cause;
    if (info->scheme->has_binary_proof)
        return ph_publish(ph_fail(&cause, PH_BAD_INPUT,
                                  "%s is a %s key, whose proofs are not JSON. Use `proofhouse "
                                  "filecoin prove`, or in a program, proofhouse_job_prove.",
                                  info->name, info->scheme->name),
                          &cause, error);
    proofhouse_job *job = NULL;
    const proofhouse_job_options options = {.size = sizeof options, .generator = generator};
    proofhouse_status status = proofhouse_job_create(&job, key->context, input, &options, error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_prove(job, key, monitor, error);
    if (status == PROOFHOUSE_OK) {
        *proof_json = (char *)job->result.proof;
        *public_json = job->result.public_json;
        job->result = (ph_result){0};
    }
    proofhouse_job_destroy(job);
    return status;
}

proofhouse_status proofhouse_prove(char **proof_json, char **public_json, const proofhouse_key *key,
                                   proofhouse_input wtns, const proofhouse_monitor *monitor,
                                   proofhouse_error *error)
{
    return prove_to_json(proof_json, public_json, key, wtns, NULL, monitor, error);
}

proofhouse_status proofhouse_fullprove(char **proof_json, char **public_json,
                                       const proofhouse_key *key,
                                       const proofhouse_generator *generator,
                                       proofhouse_input input_json,
                                       const proofhouse_monitor *monitor, proofhouse_error *error)
{
    /* With no key, that call only clears the results. */
    const proofhouse_status status = prove_to_json(proof_json, public_json, generator ? key : NULL,
                                                   input_json, generator, monitor, error);
    return generator ? status : ph_refuse_null("the generator", error);
}
