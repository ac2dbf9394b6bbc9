#include "api/call.h"
#include "base/cores.h"

#include <stdlib.h>

const char *proofhouse_version(void)
{
    return PH_VERSION;
}

void proofhouse_free(void *result)
{
    free(result);
}

static ph_status start(proofhouse_context *context, unsigned threads,
                       const ph_backend_request *backend, ph_error *error)
{
    PH_TRY(ph_backend_open(&context->backends, backend, error));
    return ph_pool_create(&context->pool, threads ? threads : ph_usable_cores(), error);
}

proofhouse_status ph_context_create(proofhouse_context **context, unsigned threads,
                                    const ph_backend_request *backend, proofhouse_error *error)
{
    if (!context)
        return ph_refuse_null("the place for the context", error);
    ph_error cause;
    *context = calloc(1, sizeof **context);
    const ph_status status =
        *context ? start(*context, threads, backend, &cause) : ph_fail_memory(&cause);
    if (status != PH_OK) {
        proofhouse_context_destroy(*context);
        *context = NULL;
    }
    return ph_publish(status, &cause, error);
}

proofhouse_status proofhouse_context_create(proofhouse_context **context, unsigned threads,
                                            const char *backend, proofhouse_error *error)
{
    return ph_context_create(context, threads,
                             &(ph_backend_request){.name = backend ? backend : "auto"}, error);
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
    ph_pool_destroy(context->pool);
    ph_backend_close(&context->backends);
    free(context);
}
