/* ph_driver on OpenCL 1.2, through the system's loader. Devices are numbered across platforms. */
#include "gpu/drivers/opencl_devices.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

// clang-format off
#define CALLS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue) \
    X(clFlush) X(clFinish) \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clReleaseKernel) X(clSetKernelArg) X(clEnqueueNDRangeKernel) \
    X(clCreateBuffer) X(clReleaseMemObject) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) \
    X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clWaitForEvents) X(clGetEventProfilingInfo) \
    X(clReleaseEvent)
// clang-format on
#define POINTER(name) __typeof__(name) *(name);
#define SYMBOL(name) {#name, &api.name},
#define CALL(name, ...) check(api.name(__VA_ARGS__), #name, error)
/* For the calls that return an object, and give their error code through their last argument. */
#define CREATE(out, name, ...) ((out) = api.name(__VA_ARGS__, &code), check(code, #name, error))
#define ASK(device, what, out) CALL(clGetDeviceInfo, device, what, sizeof(out), &(out), NULL)

typedef struct {
    cl_device_id device;
    bool is_cpu;
    cl_context context;
    cl_command_queue queues[PH_QUEUE_COUNT];
    cl_program programs[PH_PROGRAM_COUNT];
    cl_kernel kernels[PH_PROGRAM_COUNT][PH_KERNEL_COUNT];
} opencl_connection;

static struct {
    CALLS(POINTER)
} api;
/* These and `api` do not change once there is a device. */
static cl_device_id devices[PH_MOST_DEVICES];
static unsigned device_count;

static ph_status check(cl_int code, const char *call, ph_error *error)
{
    if (code == CL_SUCCESS)
        return PH_OK;
    const char *reason = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? ": out of device memory"
                         : code == CL_OUT_OF_RESOURCES            ? ": out of resources"
                         : code == CL_OUT_OF_HOST_MEMORY          ? ": out of host memory"
                                                                  : "";
    return ph_fail(error, PH_DEVICE_ERROR, "%s failed%s (OpenCL error %d)", call, reason, code);
}

/* The loader looks for platforms only once, so it is unloaded if they have no device. */
static ph_status start_library(ph_error *error)
{
    const ph_symbol symbols[] = {CALLS(SYMBOL)};
    void *library = NULL;
    PH_TRY(ph_load_library(&library, "libOpenCL.so.1", symbols, PH_LENGTH(symbols), error));
    const ph_opencl_queries queries = {api.clGetPlatformIDs, api.clGetPlatformInfo,
                                       api.clGetDeviceIDs, api.clGetDeviceInfo};
    device_count = ph_find_opencl_devices(devices, &queries);
    if (device_count > 0)
        return PH_OK;
    dlclose(library);
    return ph_fail(error, PH_DEVICE_ERROR, "no platform has a device with OpenCL 1.2 or later");
}

static ph_status describe(ph_device_info *info, unsigned number, ph_error *error)
{
    cl_device_id device = devices[number];
    cl_device_type type = 0;
    cl_bool shares_memory = CL_FALSE;
    char name[1024] = "";
    *info = (ph_device_info){.driver = &ph_opencl_driver, .number = number};
    PH_TRY(ASK(device, CL_DEVICE_TYPE, type));
    PH_TRY(ASK(device, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory));
    PH_TRY(ASK(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory));
    PH_TRY(ASK(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->largest_buffer));
    PH_TRY(ASK(device, CL_DEVICE_NAME, name));
    memcpy(info->name, name, sizeof info->name - 1);
    info->type = !(type & CL_DEVICE_TYPE_GPU) ? PH_NOT_A_GPU
                 : shares_memory              ? PH_INTEGRATED_GPU
                                              : PH_DISCRETE_GPU;
    return PH_OK;
}

static ph_status list(ph_device_info found[PH_MOST_DEVICES], unsigned *count, ph_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *count = 0;
    pthread_mutex_lock(&lock);
    const ph_status status = device_count > 0 ? PH_OK : start_library(error);
    pthread_mutex_unlock(&lock);
    PH_TRY(status);
    for (; *count < device_count; ++*count)
        PH_TRY(describe(&found[*count], *count, error));
    return PH_OK;
}

static ph_status connect(opencl_connection *connection, uint64_t *free_bytes,
                         const ph_device_info *device, ph_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_platform_id platform = NULL;
    connection->device = devices[device->number];
    connection->is_cpu = device->type == PH_NOT_A_GPU;
    *free_bytes = device->memory;
    PH_TRY(CALL(clGetDeviceInfo, connection->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                &platform, NULL));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    PH_TRY(CREATE(connection->context, clCreateContext, properties, 1, &connection->device, NULL,
                  NULL));
    for (size_t i = 0; i < PH_QUEUE_COUNT; i++)
        PH_TRY(CREATE(connection->queues[i], clCreateCommandQueue, connection->context,
                      connection->device, CL_QUEUE_PROFILING_ENABLE));
    return PH_OK;
}

static void drain(void *opened)
{
    const opencl_connection *connection = opened;
    for (size_t i = 0; i < PH_QUEUE_COUNT && connection->queues[i]; i++)
        api.clFinish(connection->queues[i]);
}

static void close_connection(void *opened)
{
    opencl_connection *connection = opened;
    drain(connection);
    for (size_t program = 0; program < PH_PROGRAM_COUNT; program++) {
        for (size_t id = 0; id < PH_KERNEL_COUNT; id++) {
            if (connection->kernels[program][id])
                api.clReleaseKernel(connection->kernels[program][id]);
        }
        if (connection->programs[program])
            api.clReleaseProgram(connection->programs[program]);
    }
    for (size_t i = 0; i < PH_QUEUE_COUNT && connection->queues[i]; i++)
        api.clReleaseCommandQueue(connection->queues[i]);
    if (connection->context)
        api.clReleaseContext(connection->context);
    free(connection);
}

static ph_status open_connection(void **out, uint64_t *free_bytes, const ph_device_info *device,
                                 ph_error *error)
{
    *out = NULL;
    opencl_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return ph_fail(error, PH_DEVICE_ERROR, "out of memory");
    const ph_status status = connect(connection, free_bytes, device, error);
    if (status == PH_OK)
        *out = connection;
    else
        close_connection(connection);
    return status;
}

static ph_status explain_build(const opencl_connection *connection, cl_program program, cl_int code,
                               ph_error *error)
{
    size_t size = 0;
    api.clGetProgramBuildInfo(program, connection->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log)
        api.clGetProgramBuildInfo(program, connection->device, CL_PROGRAM_BUILD_LOG, size, log,
                                  NULL);
    ph_error_set(error, "the kernels do not compile (OpenCL error %d): %.800s", code,
                 log ? log : "");
    free(log);
    return PH_DEVICE_ERROR;
}

static ph_status load(void *opened, unsigned index, ph_error *error)
{
    opencl_connection *connection = opened;
    const char *source = ph_opencl_programs[index];
    cl_int code = CL_SUCCESS;
    PH_TRY(CREATE(connection->programs[index], clCreateProgramWithSource, connection->context, 1,
                  &source, NULL));
    cl_program program = connection->programs[index];
    code = api.clBuildProgram(program, 1, &connection->device,
                              connection->is_cpu ? "-cl-std=CL1.2 -DIS_ON_CPU" : "-cl-std=CL1.2",
                              NULL, NULL);
    if (code != CL_SUCCESS)
        return explain_build(connection, program, code, error);
    for (ph_kernel_id id = 0; id < PH_KERNEL_COUNT; id++) {
        if (ph_program_has(index, id))
            PH_TRY(CREATE(connection->kernels[index][id], clCreateKernel, program,
                          PH_KERNELS[id].name));
    }
    return PH_OK;
}

static ph_status allocate(void *opened, ph_device_handle *memory, size_t size, ph_error *error)
{
    const opencl_connection *connection = opened;
    cl_int code = CL_SUCCESS;
    return CREATE(memory->object, clCreateBuffer, connection->context, CL_MEM_READ_WRITE, size,
                  NULL);
}

static void release(void *connection, ph_device_handle memory)
{
    (void)connection;
    api.clReleaseMemObject(memory.object);
}

/* OpenCL has no call for pinning. Drivers do pin a buffer that is allocated on the host and mapped.
 */
static ph_status pin(void *opened, ph_pinned *pinned, size_t size, ph_error *error)
{
    const opencl_connection *connection = opened;
    cl_int code = CL_SUCCESS;
    PH_TRY(CREATE(pinned->handle.object, clCreateBuffer, connection->context,
                  CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL));
    const ph_status status =
        CREATE(pinned->bytes, clEnqueueMapBuffer, connection->queues[PH_UPLOAD],
               pinned->handle.object, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL);
    if (status != PH_OK)
        release(opened, pinned->handle);
    return status;
}

static void unpin(void *opened, ph_pinned pinned)
{
    const opencl_connection *connection = opened;
    api.clEnqueueUnmapMemObject(connection->queues[PH_UPLOAD], pinned.handle.object, pinned.bytes,
                                0, NULL, NULL);
    api.clFinish(connection->queues[PH_UPLOAD]);
    release(opened, pinned.handle);
}

static ph_status set_arguments(cl_kernel kernel, const ph_command *command, ph_error *error)
{
    const ph_kernel_signature *signature = &PH_KERNELS[command->kernel];
    for (cl_uint i = 0; i < signature->buffer_count; i++)
        PH_TRY(CALL(clSetKernelArg, kernel, i, sizeof(cl_mem), &command->buffers[i].object));
    for (cl_uint i = 0; i < signature->number_count; i++)
        PH_TRY(CALL(clSetKernelArg, kernel, signature->buffer_count + i, sizeof(cl_uint),
                    &command->numbers[i]));
    return PH_OK;
}

static ph_status enqueue(const opencl_connection *connection, const ph_command *command,
                         cl_event *event, ph_error *error)
{
    cl_command_queue queue = connection->queues[command->queue];
    const cl_uint waits = command->after_count;
    const cl_event *after = waits ? (const cl_event *)command->after : NULL;
    if (command->queue == PH_UPLOAD)
        return CALL(clEnqueueWriteBuffer, queue, command->memory.object, CL_FALSE, command->offset,
                    command->size, command->pinned, waits, after, event);
    if (command->queue == PH_DOWNLOAD)
        return CALL(clEnqueueReadBuffer, queue, command->memory.object, CL_FALSE, command->offset,
                    command->size, command->pinned, waits, after, event);
    cl_kernel kernel = connection->kernels[command->program][command->kernel];
    const size_t group = PH_GROUP_THREADS;
    const size_t threads = command->groups * group;
    PH_TRY(set_arguments(kernel, command, error));
    return CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &threads, &group, waits, after,
                event);
}

/* Another queue may wait only for a command that has been flushed. */
static ph_status submit(void *opened, const ph_command *command, void **out, ph_error *error)
{
    const opencl_connection *connection = opened;
    cl_event event = NULL;
    PH_TRY(enqueue(connection, command, &event, error));
    const ph_status status = CALL(clFlush, connection->queues[command->queue]);
    if (status == PH_OK)
        *out = event;
    else
        api.clReleaseEvent(event);
    return status;
}

static ph_status await_event(cl_event event, ph_command_times *times, ph_error *error)
{
    static const cl_profiling_info moments[] = {
        CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END};
    cl_ulong at[PH_LENGTH(moments)];
    PH_TRY(CALL(clWaitForEvents, 1, &event));
    for (size_t i = 0; i < PH_LENGTH(moments); i++)
        PH_TRY(CALL(clGetEventProfilingInfo, event, moments[i], sizeof at[i], &at[i], NULL));
    *times = (ph_command_times){1e-9 * (double)(int64_t)(at[1] - at[0]),
                                1e-9 * (double)(int64_t)(at[2] - at[0])};
    return PH_OK;
}

static ph_status finish(void *connection, void *event, ph_command_times *times, ph_error *error)
{
    (void)connection;
    const ph_status status = await_event(event, times, error);
    api.clReleaseEvent(event);
    return status;
}

const ph_driver ph_opencl_driver = {"opencl", list,     open_connection, drain, close_connection,
                                    load,     allocate, release,         pin,   unpin,
                                    submit,   finish};
