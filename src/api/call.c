#include "api/call.h"

#define SAME_CODE(name) _Static_assert((int)PH_##name == (int)PROOFHOUSE_##name, #name)
SAME_CODE(OK);
SAME_CODE(INVALID);
SAME_CODE(BAD_INPUT);
SAME_CODE(BAD_ARGUMENT);
SAME_CODE(IO_ERROR);
SAME_CODE(NO_MEMORY);
SAME_CODE(CANCELLED);
SAME_CODE(UNSAFE_KEY);
SAME_CODE(FILE_EXISTS);
SAME_CODE(DEVICE_ERROR);
_Static_assert(sizeof(ph_error) == sizeof(proofhouse_error), "messages are copied whole");

ph_status ph_open_public_input(ph_input *input, proofhouse_input given, ph_error *error)
{
    if (given.bytes)
        return ph_input_borrow(input, given.name ? given.name : "the input", given.bytes,
                               given.size, error);
    if (!given.name || given.size > 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "an input's path or bytes must not be null");
    return ph_input_open(input, given.name, error);
}

ph_status ph_call_begin(ph_call *call, const proofhouse_context *context,
                        const proofhouse_monitor *monitor, const proofhouse_input *inputs,
                        size_t input_count)
{
    memset(call, 0, sizeof *call);
    if (!context)
        return ph_fail(&call->job.error, PH_BAD_ARGUMENT, "the context must not be null");
    call->job.pool = context->pool;
    call->job.memory_limit = context->memory_limit;
    call->backends = &context->backends;
    if (monitor)
        call->job.watcher =
            (ph_watcher){monitor->phase, monitor->progress, monitor->user, context->on_activity};
    for (size_t i = 0; i < input_count; i++)
        PH_TRY(ph_open_public_input(&call->inputs[i], inputs[i], &call->job.error));
    return PH_OK;
}

proofhouse_status ph_call_end(ph_call *call, ph_status status, proofhouse_error *error)
{
    for (size_t i = 0; i < PH_MOST_CALL_INPUTS; i++)
        ph_input_close(&call->inputs[i]);
    ph_job_phase(&call->job, NULL);
    return ph_publish(status, &call->job.error, error);
}

proofhouse_status ph_publish(ph_status status, const ph_error *cause, proofhouse_error *error)
{
    if (error) {
        const char *message = status == PH_OK ? "" : cause->message;
        memcpy(error->message, message, strlen(message) + 1);
    }
    return status == PH_BAD_KEY ? PROOFHOUSE_BAD_INPUT : (proofhouse_status)status;
}

proofhouse_status ph_refuse_null(const char *argument, proofhouse_error *error)
{
    ph_error cause;
    return ph_publish(ph_fail(&cause, PH_BAD_ARGUMENT, "%s must not be null", argument), &cause,
                      error);
}
