/* The back end that a workload's `run` is given, to run on a device. It lasts for that one run. */
#ifndef PH_GPU_DEVICE_BACKEND_H
#define PH_GPU_DEVICE_BACKEND_H

#include "gpu/device.h"
#include "kernel/cpu.h"

typedef struct ph_device_backend ph_device_backend;

struct ph_device_backend {
    ph_backend backend;
    const ph_cpu *cpu;
    const ph_workload *workload;
    ph_device_limits limits; /* Of the smallest device that `acquire` could give. */
    ph_job *job;

    /* Sets `device` to an open device, unless that is set already. It is called as late as
     * possible, so that the host can prepare this workload's rows while the device runs another
     * workload. */
    ph_status (*acquire)(ph_device_backend *self, ph_job *job);
    ph_device *device;

    ph_device_buffer h;    /* The quotient, while it is on the device. */
    ph_error wiping_error; /* Empty unless freeing `h` failed. */
};

/* Runs the workload. The caller sets `cpu`, `workload`, `limits` and `job`, and either `acquire` or
 * `device`. */
ph_status ph_device_backend_run(ph_device_backend *self);

#endif
