#include "api/job.h"

#include "api/generator.h"
#include "api/schemes.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_OPTIONS_SIZE (offsetof(proofhouse_job_options, generator) + sizeof(void *))

#define SAME_FAULT(name) _Static_assert((int)PH_##name == (int)PROOFHOUSE_##name, #name)
SAME_FAULT(NO_FAULT);
SAME_FAULT(INPUT_FAULT);
SAME_FAULT(KEY_FAULT);
SAME_FAULT(MACHINE_FAULT);

static ph_status create(proofhouse_job **job, proofhouse_context *context, proofhouse_input given,
                        const proofhouse_job_options *given_options, ph_error *error)
{
    proofhouse_job_options options;
    ph_input input;
    PH_TRY(ph_read_options(&options, sizeof options, given_options, FIRST_OPTIONS_SIZE, error));
    PH_TRY(ph_open_public_input(&input, given, error));
    *job = malloc(sizeof **job);
    if (!*job) {
        ph_input_close(&input);
        return ph_fail_memory(error);
    }
    **job = (proofhouse_job){.context = context,
                             .chosen = {options.first_partition, options.partition_count},
                             .statement_context.prover = options.miner,
                             .input = input};
    if (options.generator) {
        (*job)->statement_context.generator = &options.generator->generator;
        (*job)->statement_context.symbols = ph_symbols_of(options.generator);
    }
    return PH_OK;
}

proofhouse_status proofhouse_job_create(proofhouse_job **job, proofhouse_context *context,
                                        proofhouse_input input,
                                        const proofhouse_job_options *options,
                                        proofhouse_error *error)
{
    if (!job)
        return ph_refuse_null("the place for the job", error);
    *job = NULL;
    if (!context)
        return ph_refuse_null("the context", error);
    ph_error cause;
    return ph_publish(create(job, context, input, options, &cause), &cause, error);
}

void proofhouse_job_cancel(proofhouse_job *job)
{
    if (job)
        job->is_cancelled = true;
}

const proofhouse_result *proofhouse_job_result(proofhouse_job *job)
{
    if (!job)
        return NULL;
    job->view.proof = job->result.proof;
    job->view.proof_size = job->result.proof_size;
    job->view.public_json = job->result.public_json;
    job->view.partitions_proved = job->partitions_proved;
    return &job->view;
}

void proofhouse_job_destroy(proofhouse_job *job)
{
    if (!job)
        return;
    ph_result_free(&job->result);
    ph_statement_release(job->statement);
    ph_input_close(&job->input);
    free(job);
}

ph_status ph_job_call_begin(ph_call *call, proofhouse_job *job, const proofhouse_monitor *monitor)
{
    PH_TRY(ph_call_begin(call, job->context, monitor, NULL, 0));
    call->is_cancelled = &job->is_cancelled;
    return job->is_cancelled ? ph_fail(&call->job.error, PH_CANCELLED, "cancelled") : PH_OK;
}

proofhouse_status ph_job_call_end(ph_call *call, proofhouse_job *job, ph_status status,
                                  proofhouse_error *error)
{
    job->view.fault = (proofhouse_fault)ph_fault_of(status);
    return ph_call_end(call, status, error);
}

/* There is no key yet to give the scheme, so this tries each scheme that has `pick_key`, until one
 * parses the input. */
static ph_status parse_without_key(proofhouse_job *job, ph_error *error)
{
    ph_status status = PH_OK;
    for (const ph_scheme *const *scheme = ph_schemes; *scheme && !job->statement; scheme++) {
        if ((*scheme)->pick_key)
            status = ph_statement_parse(&job->statement, *scheme, &job->input,
                                        job->statement_context, error);
    }
    return status;
}

static ph_status pick_key(ph_key_choice *choice, ph_partition_range *range, proofhouse_job *job,
                          ph_job *work)
{
    ph_error *error = &work->error;
    PH_TRY(parse_without_key(job, error));
    ph_statement *statement = job->statement;
    if (!statement || !statement->scheme->pick_key)
        return ph_fail(error, PH_BAD_INPUT,
                       "this input does not say which key it needs. For circom, use "
                       "proofhouse_key_open and proofhouse_verify.");
    PH_TRY(statement->scheme->pick_key(choice, statement, work));
    job->view.caveat = choice->caveat;
    *range = job->chosen;
    PH_TRY(ph_resolve_range(range, choice->partitions, statement->input.name, error));
    job->view.partitions = range->count;
    return PH_OK;
}

/* A name that ends in a slash is a folder, even if it does not exist. */
static bool is_folder(proofhouse_input keys)
{
    struct stat about;
    return !keys.bytes && keys.name && *keys.name &&
           (keys.name[strlen(keys.name) - 1] == '/' ||
            (stat(keys.name, &about) == 0 && S_ISDIR(about.st_mode)));
}

static ph_status open_key_file(ph_input *file, proofhouse_input keys, const ph_key_choice *choice,
                               const char *extension, ph_error *error)
{
    if (!is_folder(keys))
        return ph_open_public_input(file, keys, error);
    char path[PATH_MAX];
    const char *separator = keys.name[strlen(keys.name) - 1] == '/' ? "" : "/";
    if (snprintf(path, sizeof path, "%s%s%s%s", keys.name, separator, choice->name, extension) >=
        PATH_MAX)
        return ph_fail_system(error, ENAMETOOLONG, "open", keys.name);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return ph_fail(error, PH_IO_ERROR, "the key for this input is missing: there is no %s. %s",
                       path, choice->advice);
    return ph_input_open(file, path, error);
}

static ph_status open_key(proofhouse_key **key, proofhouse_job *job, proofhouse_input keys,
                          ph_call *call)
{
    ph_key_choice choice;
    PH_TRY(pick_key(&choice, &(ph_partition_range){0}, job, &call->job));
    const ph_scheme *scheme = job->statement->scheme;
    ph_job_phase(&call->job, "open key");
    PH_TRY(open_key_file(call->inputs, keys, &choice, scheme->key_extension, &call->job.error));
    return ph_open_public_key(key, job->context, scheme, call->inputs, job->statement, &call->job);
}

proofhouse_status proofhouse_job_open_key(proofhouse_key **key, proofhouse_job *job,
                                          proofhouse_input keys, const proofhouse_monitor *monitor,
                                          proofhouse_error *error)
{
    if (key)
        *key = NULL;
    if (!key || !job)
        return ph_refuse_null(job ? "the place for the key" : "the job", error);
    ph_call call;
    ph_status status = ph_job_call_begin(&call, job, monitor);
    if (status == PH_OK)
        status = open_key(key, job, keys, &call);
    return ph_job_call_end(&call, job, status, error);
}

static ph_status verify(proofhouse_job *job, proofhouse_input keys, proofhouse_input proof,
                        ph_call *call)
{
    enum { KEY, PROOF };
    ph_error *error = &call->job.error;
    ph_key_choice choice;
    ph_partition_range range;
    PH_TRY(pick_key(&choice, &range, job, &call->job));
    const ph_scheme *scheme = job->statement->scheme;
    if (!scheme->verify)
        return ph_fail(error, PH_BAD_INPUT, "a %s proof cannot be verified this way", scheme->name);
    PH_TRY(ph_open_public_input(&call->inputs[PROOF], proof, error));
    PH_TRY(
        open_key_file(&call->inputs[KEY], keys, &choice, scheme->verifying_key_extension, error));
    return scheme->verify(&call->inputs[KEY], job->statement, range, &call->inputs[PROOF],
                          call->backends, &call->job);
}

proofhouse_status proofhouse_job_verify(proofhouse_job *job, proofhouse_input keys,
                                        proofhouse_input proof, const proofhouse_monitor *monitor,
                                        proofhouse_error *error)
{
    if (!job)
        return ph_refuse_null("the job", error);
    ph_call call;
    ph_status status = ph_job_call_begin(&call, job, monitor);
    if (status == PH_OK)
        status = verify(job, keys, proof, &call);
    return ph_job_call_end(&call, job, status, error);
}
