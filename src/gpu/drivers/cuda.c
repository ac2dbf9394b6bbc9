/* ph_driver on CUDA's driver API. Names and types come from cuda.h, whose macros pick each call's
 * current version. The primary context is pushed only around each use, so a program that embeds the
 * library keeps its own current context. */
#include "gpu/driver.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

// clang-format off
#define CALLS(X) \
    X(cuInit) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
    X(cuDeviceGetAttribute) X(cuDeviceTotalMem) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) \
    X(cuMemAllocHost) X(cuMemFreeHost) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventElapsedTime)
// clang-format on
#define QUOTED(name) #name
#define POINTER(name) __typeof__(name) *(name);
#define SYMBOL(name) {QUOTED(name), &api.name},
#define CALL(name, ...) check(api.name(__VA_ARGS__), #name, error)

/* One extra stream runs no commands, so an event on it records the time of a submission. */
enum { CLOCK = PH_QUEUE_COUNT, STREAM_COUNT };
enum { OLDEST_CAPABILITY = 8 }; /* As in cmake/gpu.cmake. */
/* The events that each command has. */
enum { SUBMITTED, STARTED, ENDED, EVENT_COUNT };

typedef struct {
    CUdevice device;
    CUcontext context;
    CUstream streams[STREAM_COUNT];
    CUmodule modules[PH_PROGRAM_COUNT];
    CUfunction kernels[PH_PROGRAM_COUNT][PH_KERNEL_COUNT];
} cuda_connection;

static struct {
    CALLS(POINTER)
} api;

static ph_status check(CUresult result, const char *call, ph_error *error)
{
    const char *reason = NULL;
    if (result == CUDA_SUCCESS)
        return PH_OK;
    api.cuGetErrorString(result, &reason);
    return ph_fail(error, PH_DEVICE_ERROR, "%s failed: %s (CUDA error %d)", call,
                   reason ? reason : "unknown", (int)result);
}

/* After a failure the library is unloaded, because it may remember that cuInit failed. */
static ph_status start_library(ph_error *error)
{
    const ph_symbol symbols[] = {CALLS(SYMBOL)};
    void *library = NULL;
    PH_TRY(ph_load_library(&library, "libcuda.so.1", symbols, PH_LENGTH(symbols), error));
    const ph_status status = CALL(cuInit, 0);
    if (status != PH_OK)
        dlclose(library);
    return status;
}

static ph_status ensure_started(ph_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool has_started;
    pthread_mutex_lock(&lock);
    const ph_status status = has_started ? PH_OK : start_library(error);
    has_started = status == PH_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

static ph_status list(ph_device_info found[PH_MOST_DEVICES], unsigned *count, ph_error *error)
{
    *count = 0;
    PH_TRY(ensure_started(error));
    int total = 0;
    PH_TRY(CALL(cuDeviceGetCount, &total));
    for (; (int)*count < total && *count < PH_MOST_DEVICES; ++*count) {
        ph_device_info *info = &found[*count];
        CUdevice device = 0;
        size_t memory = 0;
        PH_TRY(CALL(cuDeviceGet, &device, (int)*count));
        PH_TRY(CALL(cuDeviceTotalMem, &memory, device));
        int capability = 0;
        int is_integrated = 0;
        PH_TRY(CALL(cuDeviceGetAttribute, &capability, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                    device));
        PH_TRY(CALL(cuDeviceGetAttribute, &is_integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, device));
        const ph_device_type type = capability < OLDEST_CAPABILITY ? PH_OLD_GPU
                                    : is_integrated                ? PH_INTEGRATED_GPU
                                                                   : PH_DISCRETE_GPU;
        *info = (ph_device_info){&ph_cuda_driver, *count, type, "", memory, memory};
        PH_TRY(CALL(cuDeviceGetName, info->name, (int)sizeof info->name - 1, device));
    }
    return total > 0 ? PH_OK : ph_fail(error, PH_DEVICE_ERROR, "its driver lists no device");
}

static ph_status push_context(const cuda_connection *connection, ph_error *error)
{
    return CALL(cuCtxPushCurrent, connection->context);
}

static bool try_to_push_context(const cuda_connection *connection)
{
    return connection->context && api.cuCtxPushCurrent(connection->context) == CUDA_SUCCESS;
}

static ph_status pop_context(ph_status status)
{
    CUcontext popped = NULL;
    api.cuCtxPopCurrent(&popped);
    return status;
}

static ph_status start_streams(cuda_connection *connection, uint64_t *free_bytes, ph_error *error)
{
    size_t available = 0;
    size_t total = 0;
    for (size_t i = 0; i < STREAM_COUNT; i++)
        PH_TRY(CALL(cuStreamCreate, &connection->streams[i], CU_STREAM_NON_BLOCKING));
    PH_TRY(CALL(cuMemGetInfo, &available, &total));
    *free_bytes = available;
    return PH_OK;
}

static ph_status connect(cuda_connection *connection, uint64_t *free_bytes,
                         const ph_device_info *device, ph_error *error)
{
    CUcontext context = NULL;
    PH_TRY(CALL(cuDeviceGet, &connection->device, (int)device->number));
    PH_TRY(CALL(cuDevicePrimaryCtxRetain, &context, connection->device));
    connection->context = context;
    PH_TRY(push_context(connection, error));
    return pop_context(start_streams(connection, free_bytes, error));
}

static void drain(void *opened)
{
    const cuda_connection *connection = opened;
    if (!try_to_push_context(connection))
        return;
    for (size_t i = 0; i < STREAM_COUNT && connection->streams[i]; i++)
        api.cuStreamSynchronize(connection->streams[i]);
    pop_context(PH_OK);
}

static void close_connection(void *opened)
{
    cuda_connection *connection = opened;
    if (try_to_push_context(connection)) {
        for (size_t i = 0; i < STREAM_COUNT && connection->streams[i]; i++)
            api.cuStreamDestroy(connection->streams[i]);
        for (size_t i = 0; i < PH_PROGRAM_COUNT; i++) {
            if (connection->modules[i])
                api.cuModuleUnload(connection->modules[i]);
        }
        pop_context(PH_OK);
    }
    if (connection->context)
        api.cuDevicePrimaryCtxRelease(connection->device);
    free(connection);
}

static ph_status open_connection(void **out, uint64_t *free_bytes, const ph_device_info *device,
                                 ph_error *error)
{
    *out = NULL;
    cuda_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return ph_fail(error, PH_DEVICE_ERROR, "out of memory");
    const ph_status status = connect(connection, free_bytes, device, error);
    if (status == PH_OK)
        *out = connection;
    else
        close_connection(connection);
    return status;
}

static ph_status load_module(cuda_connection *connection, unsigned program, ph_error *error)
{
    CUmodule module = NULL;
    PH_TRY(CALL(cuModuleLoadData, &module, ph_cuda_programs[program]));
    connection->modules[program] = module;
    for (ph_kernel_id id = 0; id < PH_KERNEL_COUNT; id++) {
        if (ph_program_has(program, id))
            PH_TRY(CALL(cuModuleGetFunction, &connection->kernels[program][id], module,
                        PH_KERNELS[id].name));
    }
    return PH_OK;
}

static ph_status load(void *connection, unsigned program, ph_error *error)
{
    PH_TRY(push_context(connection, error));
    return pop_context(load_module(connection, program, error));
}

static ph_status allocate(void *connection, ph_device_handle *memory, size_t size, ph_error *error)
{
    CUdeviceptr address = 0;
    PH_TRY(push_context(connection, error));
    PH_TRY(pop_context(CALL(cuMemAlloc, &address, size)));
    memory->address = address;
    return PH_OK;
}

static void release(void *connection, ph_device_handle memory)
{
    if (!try_to_push_context(connection))
        return;
    api.cuMemFree(memory.address);
    pop_context(PH_OK);
}

static ph_status pin(void *connection, ph_pinned *pinned, size_t size, ph_error *error)
{
    void *bytes = NULL;
    PH_TRY(push_context(connection, error));
    PH_TRY(pop_context(CALL(cuMemAllocHost, &bytes, size)));
    pinned->bytes = bytes;
    return PH_OK;
}

static void unpin(void *connection, ph_pinned pinned)
{
    if (!try_to_push_context(connection))
        return;
    api.cuMemFreeHost(pinned.bytes);
    pop_context(PH_OK);
}

static ph_status launch(const cuda_connection *connection, const ph_command *command,
                        ph_error *error)
{
    const ph_kernel_signature *signature = &PH_KERNELS[command->kernel];
    void *arguments[PH_MOST_KERNEL_BUFFERS + PH_MOST_KERNEL_NUMBERS];
    for (unsigned i = 0; i < signature->buffer_count; i++)
        arguments[i] = (void *)&command->buffers[i].address;
    for (unsigned i = 0; i < signature->number_count; i++)
        arguments[signature->buffer_count + i] = (void *)&command->numbers[i];
    return CALL(cuLaunchKernel, connection->kernels[command->program][command->kernel],
                command->groups, 1, 1, PH_GROUP_THREADS, 1, 1, 0,
                connection->streams[command->queue], arguments, NULL);
}

static ph_status enqueue(const cuda_connection *connection, const ph_command *command,
                         CUevent *events, ph_error *error)
{
    CUstream stream = connection->streams[command->queue];
    const CUdeviceptr address = command->memory.address + command->offset;
    for (size_t i = 0; i < EVENT_COUNT; i++)
        PH_TRY(CALL(cuEventCreate, &events[i], CU_EVENT_BLOCKING_SYNC));
    PH_TRY(CALL(cuEventRecord, events[SUBMITTED], connection->streams[CLOCK]));
    for (unsigned i = 0; i < command->after_count; i++)
        PH_TRY(CALL(cuStreamWaitEvent, stream, ((CUevent *)command->after[i])[ENDED], 0));
    PH_TRY(CALL(cuEventRecord, events[STARTED], stream));
    if (command->queue == PH_UPLOAD)
        PH_TRY(CALL(cuMemcpyHtoDAsync, address, command->pinned, command->size, stream));
    else if (command->queue == PH_DOWNLOAD)
        PH_TRY(CALL(cuMemcpyDtoHAsync, command->pinned, address, command->size, stream));
    else
        PH_TRY(launch(connection, command, error));
    return CALL(cuEventRecord, events[ENDED], stream);
}

static void free_events(CUevent *events)
{
    for (size_t i = 0; events && i < EVENT_COUNT && events[i]; i++)
        api.cuEventDestroy(events[i]);
    free(events);
}

static ph_status submit(void *connection, const ph_command *command, void **event, ph_error *error)
{
    PH_TRY(push_context(connection, error));
    CUevent *events = calloc(EVENT_COUNT, sizeof(CUevent));
    const ph_status status = events ? enqueue(connection, command, events, error)
                                    : ph_fail(error, PH_DEVICE_ERROR, "out of memory");
    if (status == PH_OK)
        *event = events;
    else
        free_events(events);
    return pop_context(status);
}

static ph_status await_events(const CUevent *events, ph_command_times *times, ph_error *error)
{
    float delay = 0;
    float duration = 0;
    PH_TRY(CALL(cuEventSynchronize, events[ENDED]));
    PH_TRY(CALL(cuEventSynchronize, events[SUBMITTED]));
    PH_TRY(CALL(cuEventElapsedTime, &delay, events[SUBMITTED], events[STARTED]));
    PH_TRY(CALL(cuEventElapsedTime, &duration, events[STARTED], events[ENDED]));
    *times = (ph_command_times){1e-3 * delay, 1e-3 * (delay + duration)};
    return PH_OK;
}

static ph_status finish(void *connection, void *event, ph_command_times *times, ph_error *error)
{
    const ph_status pushed = push_context(connection, error);
    const ph_status status = pushed == PH_OK ? await_events(event, times, error) : pushed;
    free_events(event);
    return pushed == PH_OK ? pop_context(status) : status;
}

const ph_driver ph_cuda_driver = {"cuda", list,     open_connection, drain, close_connection,
                                  load,   allocate, release,         pin,   unpin,
                                  submit, finish};
