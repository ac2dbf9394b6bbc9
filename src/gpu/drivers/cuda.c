/* ph_driver on CUDA's driver API. Names and types come from cuda.h, whose macros pick each call's
 * current version. The primary context is pushed only around each use, so a program that embeds us
 * keeps its own. */
#include "gpu/driver.h"

#include <cuda.h>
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

/* A further stream stays idle, so an event on it marks the moment of a submission. */
enum { CLOCK = PH_QUEUE_COUNT, STREAM_COUNT };
enum { OLDEST_CAPABILITY = 8 }; /* As in cmake/gpu.cmake. */
enum { SUBMITTED, STARTED, ENDED, MARK_COUNT };

typedef struct {
    CUdevice device;
    CUcontext context;
    CUstream streams[STREAM_COUNT];
    CUmodule modules[PH_PROGRAM_COUNT];
    CUfunction kernels[PH_PROGRAM_COUNT][PH_KERNEL_COUNT];
} cuda_link;

static struct {
    CALLS(POINTER)
} api;
static ph_status loading_status;
static ph_error loading_error;

static ph_status check(CUresult result, const char *call, ph_error *error)
{
    const char *reason = NULL;
    if (result == CUDA_SUCCESS)
        return PH_OK;
    api.cuGetErrorString(result, &reason);
    return ph_fail(error, PH_DEVICE_ERROR, "%s failed: %s (CUDA error %d)", call,
                   reason ? reason : "unknown", (int)result);
}

static void load_library(void)
{
    const ph_symbol symbols[] = {CALLS(SYMBOL)};
    ph_error *error = &loading_error;
    loading_status = ph_load_library("libcuda.so.1", symbols, PH_LENGTH(symbols), error);
    if (loading_status == PH_OK)
        loading_status = CALL(cuInit, 0);
}

static ph_status list(ph_device_info found[PH_MOST_DEVICES], unsigned *count, ph_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    *count = 0;
    *error = loading_error;
    PH_TRY(loading_status);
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

static ph_status enter(const cuda_link *link, ph_error *error)
{
    return CALL(cuCtxPushCurrent, link->context);
}

static bool try_to_enter(const cuda_link *link)
{
    return link->context && api.cuCtxPushCurrent(link->context) == CUDA_SUCCESS;
}

static ph_status leave(ph_status status)
{
    CUcontext popped = NULL;
    api.cuCtxPopCurrent(&popped);
    return status;
}

static ph_status start_streams(cuda_link *link, uint64_t *free_bytes, ph_error *error)
{
    size_t available = 0;
    size_t total = 0;
    for (size_t i = 0; i < STREAM_COUNT; i++)
        PH_TRY(CALL(cuStreamCreate, &link->streams[i], CU_STREAM_NON_BLOCKING));
    PH_TRY(CALL(cuMemGetInfo, &available, &total));
    *free_bytes = available;
    return PH_OK;
}

static ph_status connect(cuda_link *link, uint64_t *free_bytes, const ph_device_info *device,
                         ph_error *error)
{
    CUcontext context = NULL;
    PH_TRY(CALL(cuDeviceGet, &link->device, (int)device->number));
    PH_TRY(CALL(cuDevicePrimaryCtxRetain, &context, link->device));
    link->context = context;
    PH_TRY(enter(link, error));
    return leave(start_streams(link, free_bytes, error));
}

static void drain(void *opened)
{
    const cuda_link *link = opened;
    if (!try_to_enter(link))
        return;
    for (size_t i = 0; i < STREAM_COUNT && link->streams[i]; i++)
        api.cuStreamSynchronize(link->streams[i]);
    leave(PH_OK);
}

static void close_link(void *opened)
{
    cuda_link *link = opened;
    if (try_to_enter(link)) {
        for (size_t i = 0; i < STREAM_COUNT && link->streams[i]; i++)
            api.cuStreamDestroy(link->streams[i]);
        for (size_t i = 0; i < PH_PROGRAM_COUNT; i++) {
            if (link->modules[i])
                api.cuModuleUnload(link->modules[i]);
        }
        leave(PH_OK);
    }
    if (link->context)
        api.cuDevicePrimaryCtxRelease(link->device);
    free(link);
}

static ph_status open_link(void **out, uint64_t *free_bytes, const ph_device_info *device,
                           ph_error *error)
{
    *out = NULL;
    cuda_link *link = calloc(1, sizeof *link);
    if (!link)
        return ph_fail(error, PH_DEVICE_ERROR, "out of memory");
    const ph_status status = connect(link, free_bytes, device, error);
    if (status == PH_OK)
        *out = link;
    else
        close_link(link);
    return status;
}

static ph_status load_module(cuda_link *link, unsigned program, ph_error *error)
{
    CUmodule module = NULL;
    PH_TRY(CALL(cuModuleLoadData, &module, ph_cuda_programs[program]));
    link->modules[program] = module;
    for (ph_kernel_id id = 0; id < PH_KERNEL_COUNT; id++) {
        if (ph_program_has(program, id))
            PH_TRY(CALL(cuModuleGetFunction, &link->kernels[program][id], module,
                        PH_KERNELS[id].name));
    }
    return PH_OK;
}

static ph_status load(void *link, unsigned program, ph_error *error)
{
    PH_TRY(enter(link, error));
    return leave(load_module(link, program, error));
}

static ph_status allocate(void *link, ph_device_handle *memory, size_t size, ph_error *error)
{
    CUdeviceptr address = 0;
    PH_TRY(enter(link, error));
    PH_TRY(leave(CALL(cuMemAlloc, &address, size)));
    memory->address = address;
    return PH_OK;
}

static void release(void *link, ph_device_handle memory)
{
    if (!try_to_enter(link))
        return;
    api.cuMemFree(memory.address);
    leave(PH_OK);
}

static ph_status pin(void *link, ph_pinned *pinned, size_t size, ph_error *error)
{
    void *bytes = NULL;
    PH_TRY(enter(link, error));
    PH_TRY(leave(CALL(cuMemAllocHost, &bytes, size)));
    pinned->bytes = bytes;
    return PH_OK;
}

static void unpin(void *link, ph_pinned pinned)
{
    if (!try_to_enter(link))
        return;
    api.cuMemFreeHost(pinned.bytes);
    leave(PH_OK);
}

static ph_status launch(const cuda_link *link, const ph_command *command, ph_error *error)
{
    const ph_kernel_signature *signature = &PH_KERNELS[command->kernel];
    void *arguments[PH_MOST_KERNEL_BUFFERS + PH_MOST_KERNEL_NUMBERS];
    for (unsigned i = 0; i < signature->buffer_count; i++)
        arguments[i] = (void *)&command->buffers[i].address;
    for (unsigned i = 0; i < signature->number_count; i++)
        arguments[signature->buffer_count + i] = (void *)&command->numbers[i];
    return CALL(cuLaunchKernel, link->kernels[command->program][command->kernel], command->groups,
                1, 1, PH_GROUP_THREADS, 1, 1, 0, link->streams[PH_KERNEL], arguments, NULL);
}

static ph_status enqueue(const cuda_link *link, const ph_command *command, CUevent *marks,
                         ph_error *error)
{
    CUstream stream = link->streams[command->queue];
    const CUdeviceptr address = command->memory.address + command->offset;
    for (size_t i = 0; i < MARK_COUNT; i++)
        PH_TRY(CALL(cuEventCreate, &marks[i], CU_EVENT_BLOCKING_SYNC));
    PH_TRY(CALL(cuEventRecord, marks[SUBMITTED], link->streams[CLOCK]));
    if (command->after)
        PH_TRY(CALL(cuStreamWaitEvent, stream, ((CUevent *)command->after)[ENDED], 0));
    PH_TRY(CALL(cuEventRecord, marks[STARTED], stream));
    if (command->queue == PH_UPLOAD)
        PH_TRY(CALL(cuMemcpyHtoDAsync, address, command->pinned, command->size, stream));
    else if (command->queue == PH_DOWNLOAD)
        PH_TRY(CALL(cuMemcpyDtoHAsync, command->pinned, address, command->size, stream));
    else
        PH_TRY(launch(link, command, error));
    return CALL(cuEventRecord, marks[ENDED], stream);
}

static void free_marks(CUevent *marks)
{
    for (size_t i = 0; marks && i < MARK_COUNT && marks[i]; i++)
        api.cuEventDestroy(marks[i]);
    free(marks);
}

static ph_status submit(void *link, const ph_command *command, void **event, ph_error *error)
{
    PH_TRY(enter(link, error));
    CUevent *marks = calloc(MARK_COUNT, sizeof(CUevent));
    const ph_status status = marks ? enqueue(link, command, marks, error)
                                   : ph_fail(error, PH_DEVICE_ERROR, "out of memory");
    if (status == PH_OK)
        *event = marks;
    else
        free_marks(marks);
    return leave(status);
}

static ph_status await_marks(const CUevent *marks, ph_command_times *times, ph_error *error)
{
    float delay = 0;
    float duration = 0;
    PH_TRY(CALL(cuEventSynchronize, marks[ENDED]));
    PH_TRY(CALL(cuEventSynchronize, marks[SUBMITTED]));
    PH_TRY(CALL(cuEventElapsedTime, &delay, marks[SUBMITTED], marks[STARTED]));
    PH_TRY(CALL(cuEventElapsedTime, &duration, marks[STARTED], marks[ENDED]));
    *times = (ph_command_times){1e-3 * delay, 1e-3 * (delay + duration)};
    return PH_OK;
}

static ph_status finish(void *link, void *event, ph_command_times *times, ph_error *error)
{
    const ph_status entered = enter(link, error);
    const ph_status status = entered == PH_OK ? await_marks(event, times, error) : entered;
    free_marks(event);
    return entered == PH_OK ? leave(status) : status;
}

const ph_driver ph_cuda_driver = {"cuda",   list,    open_link, drain, close_link, load,
                                  allocate, release, pin,       unpin, submit,     finish};
