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

proofhouse_input proofhouse_file(const char *path)
{
    return (proofhouse_input){path, NULL, 0};
}

proofhouse_input proofhouse_bytes(const char *name, const void *bytes, size_t size)
{
    return (proofhouse_input){name, size ? bytes : "", size};
}

ph_status ph_open_public_input(ph_input *input, proofhouse_input given, ph_error *error)
{
    if (given.bytes)
        return ph_input_borrow(input, given.name ? given.name : "the input", given.bytes,
                               given.size, error);
    if (!given.name || given.size > 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "an input's path or bytes must not be null");
    return ph_input_open(input, given.name, error);
}

ph_status ph_read_options(void *options, size_t size, const void *given, size_t first_size,
                          ph_error *error)
{
    enum { LARGEST = 4096 };
    memset(options, 0, size);
    if (!given)
        return PH_OK;
    const size_t given_size = *(const size_t *)given;
    if (given_size < first_size || given_size > LARGEST)
        return ph_fail(error, PH_BAD_ARGUMENT, "the options' `size` must be that of their struct");
    for (size_t i = size; i < given_size; i++) {
        if (((const uint8_t *)given)[i] != 0)
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "an option is set that needs a newer libproofhouse than this one");
    }
    memcpy(options, given, ph_min(size, given_size));
    return PH_OK;
}

static void on_phase(void *user, const char *name, bool is_starting)
{
    const proofhouse_monitor *monitor = &((const ph_call *)user)->monitor;
    if (monitor->phase)
        monitor->phase(monitor->user, name, is_starting);
}

static bool on_progress(void *user, double fraction)
{
    const ph_call *call = user;
    if (call->is_cancelled && *call->is_cancelled)
        return false;
    return !call->monitor.progress || call->monitor.progress(call->monitor.user, fraction);
}

static void on_activity(void *user, const ph_activity *activity)
{
    const proofhouse_options *options = &((const ph_call *)user)->context->options;
    if (options->on_device_event)
        options->on_device_event(
            options->user, &(proofhouse_device_event){.kind = PH_ACTIVITIES[activity->kind].name,
                                                      .kernel = activity->kernel,
                                                      .cause = activity->cause,
                                                      .device = activity->device,
                                                      .start = activity->start,
                                                      .end = activity->end,
                                                      .bytes = activity->bytes});
}

ph_status ph_call_begin(ph_call *call, const proofhouse_context *context,
                        const proofhouse_monitor *monitor, const proofhouse_input *inputs,
                        size_t input_count)
{
    memset(call, 0, sizeof *call);
    if (!context)
        return ph_fail(&call->job.error, PH_BAD_ARGUMENT, "the context must not be null");
    call->context = context;
    call->backends = &context->backends;
    if (monitor)
        call->monitor = *monitor;
    call->job.pool = context->pool;
    call->job.memory_limit = context->options.memory_limit;
    call->job.watcher = (ph_watcher){on_phase, on_progress, call, on_activity};
    ph_status status = PH_OK;
    for (size_t i = 0; i < input_count && status == PH_OK; i++)
        status = ph_open_public_input(&call->inputs[i], inputs[i], &call->job.error);
    for (size_t i = 0; i < input_count && status != PH_OK; i++)
        ph_input_close(&call->inputs[i]);
    return status;
}

proofhouse_status ph_call_end(ph_call *call, ph_status status, proofhouse_error *error)
{
    for (size_t i = 0; i < PH_MOST_CALL_INPUTS; i++)
        ph_input_close(&call->inputs[i]);
    ph_job_phase(&call->job, NULL);
    return ph_publish(status, &call->job.error, error);
}

/* The public codes are those of the first release, so finer ones are merged into them. */
static proofhouse_status public_code(ph_status status)
{
    if (status <= PH_DEVICE_ERROR)
        return (proofhouse_status)status;
    if (status == PH_OVER_BUDGET)
        return PROOFHOUSE_NO_MEMORY;
    if (status == PH_GENERATOR_ERROR)
        return PROOFHOUSE_BAD_INPUT;
    return ph_fault_of(status) == PH_MACHINE_FAULT ? PROOFHOUSE_IO_ERROR : PROOFHOUSE_BAD_INPUT;
}

proofhouse_status ph_publish(ph_status status, const ph_error *cause, proofhouse_error *error)
{
    if (error) {
        const char *message = status == PH_OK ? "" : cause->message;
        memcpy(error->message, message, strlen(message) + 1);
    }
    return public_code(status);
}

proofhouse_status ph_refuse_null(const char *argument, proofhouse_error *error)
{
    ph_error cause;
    return ph_publish(ph_fail(&cause, PH_BAD_ARGUMENT, "%s must not be null", argument), &cause,
                      error);
}
