#include "api/call.h"
#include "circom/describe.h"

#include <stdlib.h>

static ph_status describe(char **text, ph_call *call)
{
    size_t size = 0;
    FILE *stream = open_memstream(text, &size);
    if (!stream)
        return ph_fail_memory(&call->job.error);
    const ph_status status =
        ph_circom_describe(stream, &call->inputs[0], call->backends, &call->job);
    const bool is_whole = fclose(stream) == 0 && *text;
    return status == PH_OK && !is_whole ? ph_fail_memory(&call->job.error) : status;
}

proofhouse_status proofhouse_info(char **text, proofhouse_context *context, proofhouse_input file,
                                  proofhouse_error *error)
{
    if (!text)
        return ph_refuse_null("the place for the result", error);
    *text = NULL;
    ph_call call;
    ph_status status = ph_call_begin(&call, context, NULL, &file, 1);
    if (status == PH_OK)
        status = describe(text, &call);
    if (status != PH_OK) {
        free(*text);
        *text = NULL;
    }
    return ph_call_end(&call, status, error);
}
