/* A libcuda.so.1 with two devices, whose kernels run on the first OpenCL one. It aborts at any use
 * that cuda.h forbids, that would lose the overlap, or that lacks a wait between streams.
 *
 * A call fails while the folder $MOCK_CUDA_FAULTS holds a file of its name. A failure of cuInit
 * lasts until the library is unloaded. If that folder has a file `hold`, cuInit renames it to
 * `held`, and waits until that is removed. */
#include "ordering.h"

#include "base/clock.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEVICES = 2, MOST_REGIONS = 1024, OFFSET_BITS = 40, MEMORY = 1 << 30 };

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "mock CUDA: %s: %s\n", __func__, #condition), abort()))
#define MAY_FAIL(code)                                                                             \
    do {                                                                                           \
        if (is_failing(__func__))                                                                  \
            return code;                                                                           \
    } while (0)

struct CUctx_st {
    void *connection;
    int references;
    atomic_int objects; /* All that must be gone by the last release. */
    unsigned stream_count;
    order_clock host;
};

struct CUfunc_st {
    unsigned program;
    ph_kernel_id kernel;
};

struct CUmod_st {
    struct CUfunc_st functions[PH_KERNEL_COUNT];
};

struct CUstream_st {
    CUcontext context;
    unsigned number;
    order_clock clock;
};

struct CUevent_st {
    CUcontext context;
    double recorded_at;
    order_clock clock;
};

typedef struct {
    CUcontext context;
    ph_device_handle handle;
    uint8_t *pinned;
    size_t size;
    order_history history;
} region;

static const ph_driver *const opencl = &ph_opencl_driver;
static ph_device_info found[PH_MOST_DEVICES];
static struct CUctx_st contexts[DEVICES];
static region regions[MOST_REGIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local CUcontext current;
static _Thread_local ph_error ignored;

typedef struct {
    char text[4096];
} path;

/* cuda.h adds suffixes such as _v2 to the calls' names. */
static path fault_file(const char *name)
{
    path file = {""};
    const char *folder = getenv("MOCK_CUDA_FAULTS");
    if (folder)
        snprintf(file.text, sizeof file.text, "%s/%.*s", folder, (int)strcspn(name, "_"), name);
    return file;
}

static bool is_failing(const char *call)
{
    return access(fault_file(call).text, F_OK) == 0;
}

static void *create(size_t size)
{
    REQUIRE(current);
    current->objects++;
    return calloc(1, size);
}

static CUresult destroy(void *object)
{
    REQUIRE(current && object);
    current->objects--;
    free(object);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned int Flags)
{
    unsigned count = 0;
    REQUIRE(Flags == 0);
    static bool has_failed;
    has_failed |= is_failing(__func__);
    if (has_failed)
        return CUDA_ERROR_NO_DEVICE;
    rename(fault_file("hold").text, fault_file("held").text);
    while (access(fault_file("held").text, F_OK) == 0)
        usleep(10000);
    REQUIRE(opencl->list(found, &count, &ignored) == PH_OK);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "planted";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    REQUIRE(ordinal >= 0 && ordinal < DEVICES);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, (size_t)len, "Mock %d", dev);
    return CUDA_SUCCESS;
}

/* Here a fault makes the devices old ones. */
CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    REQUIRE(dev < DEVICES);
    *pi = attrib == CU_DEVICE_ATTRIBUTE_INTEGRATED ? 0 : is_failing(__func__) ? 7 : 9;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    REQUIRE(dev < DEVICES);
    *bytes = MEMORY;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    MAY_FAIL(CUDA_ERROR_DEVICE_UNAVAILABLE);
    *pctx = &contexts[dev];
    if (contexts[dev].references++ == 0)
        REQUIRE(opencl->open(&contexts[dev].connection, &(uint64_t){0}, found, &ignored) == PH_OK);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    REQUIRE(!current && --contexts[dev].references == 0 && contexts[dev].objects == 0);
    opencl->close(contexts[dev].connection);
    contexts[dev].stream_count = 0;
    contexts[dev].host = (order_clock){0};
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    REQUIRE(!current && ctx->references > 0);
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    REQUIRE(current);
    *pctx = current;
    current = NULL;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    REQUIRE(current);
    *free = *total = MEMORY;
    return CUDA_SUCCESS;
}

static size_t add_region(region added)
{
    pthread_mutex_lock(&lock);
    size_t index = 1;
    while (regions[index].context)
        REQUIRE(++index < MOST_REGIONS);
    regions[index] = added;
    pthread_mutex_unlock(&lock);
    return index;
}

static region region_at(CUdeviceptr address, size_t size)
{
    const region r = regions[address >> OFFSET_BITS];
    REQUIRE(current && r.context == current && !r.pinned);
    REQUIRE(address % ph_power_of_two(OFFSET_BITS) + size <= r.size);
    return r;
}

static size_t pinned_region(const uint8_t *bytes, size_t size)
{
    pthread_mutex_lock(&lock);
    size_t index = 1;
    while (!regions[index].context || regions[index].pinned != bytes)
        REQUIRE(++index < MOST_REGIONS);
    pthread_mutex_unlock(&lock);
    REQUIRE(size <= regions[index].size);
    return index;
}

static void remove_region(size_t index)
{
    pthread_mutex_lock(&lock);
    regions[index] = (region){0};
    pthread_mutex_unlock(&lock);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    region added = {.context = current, .size = bytesize};
    MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(current && bytesize > 0);
    REQUIRE(opencl->allocate(current->connection, &added.handle, bytesize, &ignored) == PH_OK);
    current->objects++;
    *dptr = add_region(added) << OFFSET_BITS;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    const region freed = region_at(dptr, 0);
    opencl->release(current->connection, freed.handle);
    current->objects--;
    remove_region(dptr >> OFFSET_BITS);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    MAY_FAIL(CUDA_ERROR_OUT_OF_MEMORY);
    *pp = create(bytesize);
    add_region((region){.context = current, .pinned = *pp, .size = bytesize});
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    remove_region(pinned_region(p, 0));
    return destroy(p);
}

static void use(CUdeviceptr address, CUstream stream, bool is_writing)
{
    REQUIRE(order_use(&regions[address >> OFFSET_BITS].history, &stream->clock, stream->number,
                      is_writing));
}

static CUresult run(const ph_command *command, CUstream stream)
{
    void *event = NULL;
    REQUIRE(current && stream && stream->context == current);
    REQUIRE(opencl->submit(current->connection, command, &event, &ignored) == PH_OK);
    REQUIRE(opencl->finish(current->connection, event, &(ph_command_times){0}, &ignored) == PH_OK);
    return CUDA_SUCCESS;
}

static CUresult copy(ph_activity_kind queue, CUdeviceptr address, uint8_t *host, size_t size,
                     CUstream stream)
{
    /* The host fills or reads a pinned buffer between copies, so it must have waited for the last.
     */
    order_history *pinned = &regions[pinned_region(host, size)].history;
    REQUIRE(order_covers(&current->host, &pinned->used));
    order_start(&stream->clock, stream->number, &current->host);
    order_use(pinned, &stream->clock, stream->number, true);
    use(address, stream, queue == PH_UPLOAD);
    return run(&(ph_command){.queue = queue,
                             .pinned = host,
                             .memory = region_at(address, size).handle,
                             .offset = address % ph_power_of_two(OFFSET_BITS),
                             .size = size},
               stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    return copy(PH_UPLOAD, dstDevice, (uint8_t *)srcHost, ByteCount, hStream);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    return copy(PH_DOWNLOAD, srcDevice, dstHost, ByteCount, hStream);
}

/* A fat binary's header gives the size of what follows it. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    enum { MAGIC = 0x55ed50, HEADER_BYTES = 16 };
    REQUIRE(ph_load_u32(image) % (1 << 24) == MAGIC && (uintptr_t)image % 8 == 0);
    const uint64_t size = ph_load_u64((const char *)image + 8);
    unsigned program = 0;
    while (memcmp(image, ph_cuda_programs[program], HEADER_BYTES) != 0 ||
           memcmp(image, ph_cuda_programs[program], size) != 0)
        REQUIRE(++program < PH_PROGRAM_COUNT);
    *module = create(sizeof **module);
    REQUIRE(opencl->load(current->connection, program, &ignored) == PH_OK);
    for (ph_kernel_id id = 0; id < PH_KERNEL_COUNT; id++)
        (*module)->functions[id] = (struct CUfunc_st){program, id};
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    return destroy(hmod);
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ph_kernel_id id = 0;
    while (strcmp(PH_KERNELS[id].name, name) != 0)
        REQUIRE(++id < PH_KERNEL_COUNT);
    *hfunc = &hmod->functions[id];
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY,
                        unsigned int gridDimZ, unsigned int blockDimX, unsigned int blockDimY,
                        unsigned int blockDimZ, unsigned int sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    const ph_kernel_signature *signature = &PH_KERNELS[f->kernel];
    ph_command command = {
        .queue = PH_KERNEL, .program = f->program, .kernel = f->kernel, .groups = gridDimX};
    MAY_FAIL(CUDA_ERROR_LAUNCH_FAILED);
    REQUIRE(gridDimX > 0 && gridDimY * gridDimZ * blockDimY * blockDimZ == 1);
    REQUIRE(blockDimX == PH_GROUP_THREADS && sharedMemBytes == 0 && !extra);
    order_start(&hStream->clock, hStream->number, &current->host);
    for (unsigned i = 0; i < signature->buffer_count; i++) {
        const CUdeviceptr address = *(CUdeviceptr *)kernelParams[i];
        command.buffers[i] = region_at(address, 0).handle;
        use(address, hStream, order_kernel_writes(f->program, f->kernel, i));
    }
    for (unsigned i = 0; i < signature->number_count; i++)
        command.numbers[i] = *(uint32_t *)kernelParams[signature->buffer_count + i];
    return run(&command, hStream);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
    REQUIRE(Flags == CU_STREAM_NON_BLOCKING);
    *phStream = create(sizeof **phStream);
    (*phStream)->context = current;
    (*phStream)->number = current->stream_count++;
    REQUIRE(current->stream_count <= ORDER_STREAMS);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    return destroy(hStream);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    REQUIRE(hStream->context == current);
    order_join(&current->host, &hStream->clock);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags)
{
    REQUIRE(hStream->context == current && hEvent->recorded_at > 0 && Flags == 0);
    order_join(&hStream->clock, &hEvent->clock);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
    REQUIRE(!(Flags & CU_EVENT_DISABLE_TIMING));
    *phEvent = create(sizeof **phEvent);
    (*phEvent)->context = current;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    return destroy(hEvent);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    REQUIRE(hEvent->context == hStream->context);
    hEvent->recorded_at = ph_monotonic_seconds();
    hEvent->clock = hStream->clock;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    REQUIRE(hEvent->recorded_at > 0);
    order_join(&hEvent->context->host, &hEvent->clock);
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    REQUIRE(hStart->recorded_at > 0 && hEnd->recorded_at > 0);
    *pMilliseconds = (float)(1e3 * (hEnd->recorded_at - hStart->recorded_at));
    return CUDA_SUCCESS;
}
