#include "api/call.h"
#include "api/schemes.h"
#include "circom/describe.h"

#include <stdlib.h>

/* Any file that no scheme claims is taken to be circom's, or is refused there. */
static ph_status describe_file(FILE *out, const ph_input *file, ph_call *call)
{
    for (const ph_scheme *const *scheme = ph_schemes; *scheme; scheme++) {
        if ((*scheme)->can_describe && (*scheme)->can_describe(file))
            return (*scheme)->describe(out, file, call->backends, &call->job);
    }
    return ph_circom_describe(out, file, call->backends, &call->job);
}

static ph_status describe(char **text, ph_call *call)
{
    size_t size = 0;
    FILE *stream = open_memstream(text, &size);
    if (!stream)
        return ph_fail_memory(&call->job.error);
    const ph_status status = describe_file(stream, &call->inputs[0], call);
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
