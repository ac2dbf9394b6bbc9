#include "api/call.h"
#include "base/cores.h"
#include "base/limit.h"

#include <stddef.h>
#include <stdlib.h>

const char *proofhouse_version(void)
{
    return PH_VERSION;
}

void proofhouse_free(void *result)
{
    free(result);
}

#define FIRST_OPTIONS_SIZE (offsetof(proofhouse_options, user) + sizeof(void *))

/* Calls from several threads prove at once, so each job gets a pipeline of its own. */
static ph_status start(proofhouse_context *context, const proofhouse_options *given,
                       ph_error *error)
{
    proofhouse_options *options = &context->options;
    PH_TRY(ph_read_options(options, sizeof *options, given, FIRST_OPTIONS_SIZE, error));
    const ph_backend_request backend = {.name = options->backend ? options->backend : "auto",
                                        .device_budget = options->device_memory};
    const unsigned threads = options->threads ? options->threads : ph_usable_cores();
    options->backend = NULL;
    PH_TRY(ph_backend_open(&context->backends, &backend, error));
    PH_TRY(ph_pool_create(&context->pool, threads, error));
    const bool has_limit = options->memory_limit > 0;
    const ph_engine_settings engine = {.pool = context->pool,
                                       .backends = &context->backends,
                                       .budget = has_limit ? options->memory_limit : UINT64_MAX,
                                       .overhead = has_limit ? ph_own_bytes(threads) : 0,
                                       .keeps_keys = options->resident_keys,
                                       .precompute_memory = options->precompute_memory,
                                       .lookahead = 1,
                                       .are_jobs_independent = true};
    return ph_engine_create(&context->engine, &engine, error);
}

proofhouse_status proofhouse_context_create_with(proofhouse_context **context,
                                                 const proofhouse_options *options,
                                                 proofhouse_error *error)
{
    if (!context)
        return ph_refuse_null("the place for the context", error);
    ph_error cause;
    *context = calloc(1, sizeof **context);
    const ph_status status = *context ? start(*context, options, &cause) : ph_fail_memory(&cause);
    if (status != PH_OK) {
        proofhouse_context_destroy(*context);
        *context = NULL;
    }
    return ph_publish(status, &cause, error);
}

proofhouse_status proofhouse_context_create(proofhouse_context **context, unsigned threads,
                                            const char *backend, proofhouse_error *error)
{
    const proofhouse_options options = {
        .size = sizeof options, .backend = backend, .threads = threads};
    return proofhouse_context_create_with(context, &options, error);
}

unsigned proofhouse_context_threads(const proofhouse_context *context)
{
    return context ? ph_pool_threads(context->pool) : 0;
}

const char *proofhouse_context_backend(const proofhouse_context *context)
{
    return context ? context->backends.name : "";
}

void proofhouse_context_destroy(proofhouse_context *context)
{
    if (!context)
        return;
    ph_engine_destroy(context->engine);
    ph_pool_destroy(context->pool);
    ph_backend_close(&context->backends);
    free(context);
}
