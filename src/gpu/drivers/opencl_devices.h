/* Finds the OpenCL devices that can run the kernels, and lists each card once. */
#ifndef PH_GPU_DRIVERS_OPENCL_DEVICES_H
#define PH_GPU_DRIVERS_OPENCL_DEVICES_H

#include "gpu/driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct {
    __typeof__(clGetPlatformIDs) *get_platforms;
    __typeof__(clGetPlatformInfo) *get_platform_info;
    __typeof__(clGetDeviceIDs) *get_devices;
    __typeof__(clGetDeviceInfo) *get_device_info;
} ph_opencl_queries;

/* Returns how many it found. Platforms and devices older than OpenCL 1.2 are left out, and so is a
 * device that an earlier platform has too. */
unsigned ph_find_opencl_devices(cl_device_id found[PH_MOST_DEVICES], const ph_opencl_queries *api);

#endif
