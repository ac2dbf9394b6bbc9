/* Shares devices among threads. The pool's back ends run each workload on one device, which it has
 * to itself, and run every other operation on the CPU. */
#ifndef PH_BACKEND_DEVICE_POOL_H
#define PH_BACKEND_DEVICE_POOL_H

#include "backend/discovery.h"
#include "kernel/cpu.h"

typedef struct ph_device_pool ph_device_pool;

typedef struct {
    const ph_cpu *cpus; /* One for each curve. */
    uint64_t budget;    /* Bytes to use on each device, or zero for most of its memory. */
    /* Run small workloads on the CPU, and fall back to the CPU when a device fails. */
    bool is_automatic;
    /* If null, the pool looks for GPUs once it has seen enough work to justify starting a driver.
     * While it has none, later workloads make it look again on another thread. */
    const ph_device_list *devices;
} ph_device_pool_settings;

/* An automatic pool leaves out a device that cannot be opened. Any other pool fails. */
ph_status ph_device_pool_create(ph_device_pool **out, const ph_device_pool_settings *settings,
                                ph_error *error);
/* Close the point sets of its back ends first. Accepts null. */
void ph_device_pool_destroy(ph_device_pool *pool);

/* Opens devices for a pool that was given a list and has no device yet. Workloads may be running,
 * and do not wait for this. If a device cannot be opened this fails, but the others are used. */
ph_status ph_device_pool_add(ph_device_pool *pool, const ph_device_list *devices, ph_error *error);

const ph_backend *ph_device_pool_backend(const ph_device_pool *pool, ph_curve_id curve);

/* One of the devices that the pool has started, or null if `index` is beyond them. */
const ph_device_info *ph_device_pool_info(const ph_device_pool *pool, unsigned index);

#endif
