/* One workload's stay on a device: the back end that its `run` is given. */
#ifndef PH_GPU_VISIT_H
#define PH_GPU_VISIT_H

#include "gpu/device.h"
#include "kernel/cpu.h"

typedef struct ph_visit ph_visit;

struct ph_visit {
    ph_backend backend;
    const ph_cpu *cpu;
    const ph_workload *workload;
    ph_device_limits limits; /* Those of the smallest device that it could get. */
    ph_job *job;

    /* Sets `device` to an open one. It is called as late as can be, so that the host prepares this
     * workload's rows while the device serves another. */
    ph_status (*claim)(ph_visit *visit, ph_job *job);
    ph_device *device;

    ph_device_buffer h;
    ph_error wiping_error; /* Empty unless freeing `h` failed. */
};

/* Runs the workload, once the members from `cpu` to `device` are set. */
ph_status ph_visit_run(ph_visit *visit);

#endif
