/* A libOpenCL.so.1 that only lists devices. $MOCK_OPENCL has a line for each:
 *
 *     NAME PLATFORM PLATFORM_VERSION DEVICE_VERSION ADDRESS_QUERY DOMAIN BUS UUID
 *
 * Platforms count from 0. The query is khr, nv, amd or none. A UUID is a byte, or -1 for none. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 16, MEMORY = 1 << 30, SLOT = 3, FUNCTION = 1 };

struct _cl_platform_id {
    const char *version;
};

struct _cl_device_id {
    const char *name, *version, *query;
    cl_platform_id platform;
    cl_uint domain, bus;
    int uuid;
};

static struct _cl_platform_id all_platforms[MOST];
static struct _cl_device_id all_devices[MOST];

static int take_number(char **rest)
{
    return (int)strtol(strsep(rest, " \n"), NULL, 10);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    static char text[4096];
    snprintf(text, sizeof text, "%s", getenv("MOCK_OPENCL"));
    char *rest = text;
    for (cl_device_id device = all_devices; rest && device < all_devices + MOST; device++) {
        device->name = strsep(&rest, " ");
        device->platform = &all_platforms[take_number(&rest)];
        device->platform->version = strsep(&rest, " ");
        device->version = strsep(&rest, " ");
        device->query = strsep(&rest, " ");
        device->domain = (cl_uint)take_number(&rest);
        device->bus = (cl_uint)take_number(&rest);
        device->uuid = take_number(&rest);
    }
    cl_uint count = 0;
    for (; count < num_entries && count < MOST && all_platforms[count].version; count++)
        platforms[count] = &all_platforms[count];
    *num_platforms = count;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    if (param_name != CL_PLATFORM_VERSION)
        return CL_INVALID_VALUE;
    const int length = snprintf(param_value, param_value_size, "OpenCL %s Mock", platform->version);
    if (param_value_size_ret)
        *param_value_size_ret = (size_t)length + 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)device_type;
    *num_devices = 0;
    for (size_t i = 0; i < MOST && *num_devices < num_entries; i++) {
        if (all_devices[i].platform == platform)
            devices[(*num_devices)++] = &all_devices[i];
    }
    return CL_SUCCESS;
}

typedef union {
    char text[64];
    cl_ulong wide;
    cl_uint numbers[6];
    cl_uchar bytes[24];
} answer;

/* These return the answer's size, or zero if the device does not know the query. */
static size_t give_address(answer *out, cl_device_id device, cl_device_info what)
{
    if (strcmp(device->query, "khr") == 0 && what == 0x410F) {
        *out = (answer){.numbers = {device->domain, device->bus, SLOT, FUNCTION}};
        return 4 * sizeof(cl_uint);
    }
    if (strcmp(device->query, "nv") == 0 && what >= 0x4008 && what <= 0x400A) {
        const cl_uint values[] = {device->bus, SLOT << 3 | FUNCTION, device->domain};
        out->numbers[0] = values[what - 0x4008];
        return sizeof(cl_uint);
    }
    if (strcmp(device->query, "amd") != 0 || what != 0x4037)
        return 0;
    *out = (answer){.bytes = {[21] = (cl_uchar)device->bus, SLOT, FUNCTION}};
    out->numbers[0] = 1;
    return sizeof out->bytes;
}

static size_t give(answer *out, cl_device_id device, cl_device_info what)
{
    switch (what) {
    case CL_DEVICE_NAME:
        return (size_t)snprintf(out->text, sizeof out->text, "%s", device->name) + 1;
    case CL_DEVICE_VERSION:
        return (size_t)snprintf(out->text, sizeof out->text, "OpenCL %s ", device->version) + 1;
    case CL_DEVICE_TYPE:
        out->wide = CL_DEVICE_TYPE_GPU;
        return sizeof out->wide;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        out->wide = MEMORY;
        return sizeof out->wide;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return sizeof(cl_bool);
    case CL_DEVICE_UUID_KHR:
        out->bytes[CL_UUID_SIZE_KHR - 1] = (cl_uchar)device->uuid;
        return device->uuid < 0 ? 0 : CL_UUID_SIZE_KHR;
    default:
        return give_address(out, device, what);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    answer out = {{0}};
    const size_t size = give(&out, device, param_name);
    if (size == 0 || size > param_value_size)
        return CL_INVALID_VALUE;
    memcpy(param_value, &out, size);
    if (param_value_size_ret)
        *param_value_size_ret = size;
    return CL_SUCCESS;
}

/* The driver looks these up, but listing calls none of them. */
#define UNUSED(name)                                                                               \
    void unused_##name(void) __asm__(#name);                                                       \
    void unused_##name(void)                                                                       \
    {                                                                                              \
        abort();                                                                                   \
    }

// clang-format off
UNUSED(clCreateContext) UNUSED(clReleaseContext) UNUSED(clCreateCommandQueue)
UNUSED(clReleaseCommandQueue) UNUSED(clFlush) UNUSED(clFinish) UNUSED(clCreateProgramWithSource)
UNUSED(clBuildProgram) UNUSED(clGetProgramBuildInfo) UNUSED(clReleaseProgram) UNUSED(clCreateKernel)
UNUSED(clReleaseKernel) UNUSED(clSetKernelArg) UNUSED(clEnqueueNDRangeKernel) UNUSED(clCreateBuffer)
UNUSED(clReleaseMemObject) UNUSED(clEnqueueMapBuffer) UNUSED(clEnqueueUnmapMemObject)
UNUSED(clEnqueueWriteBuffer) UNUSED(clEnqueueReadBuffer) UNUSED(clWaitForEvents)
UNUSED(clGetEventProfilingInfo) UNUSED(clReleaseEvent)
