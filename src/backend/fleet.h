/* Back ends that send whole workloads to devices, one to a device, and do all else on the CPU. */
#ifndef PH_BACKEND_FLEET_H
#define PH_BACKEND_FLEET_H

#include "backend/discovery.h"
#include "kernel/cpu.h"

typedef struct ph_fleet ph_fleet;

typedef struct {
    const ph_cpu *cpus; /* One for each curve. */
    uint64_t budget;    /* For each device, or zero for most of its memory. */
    /* Whether to leave small work to the CPU, and to go on there when a device fails. */
    bool is_automatic;
    /* Null to look for GPUs only once enough work has come to repay starting them. */
    const ph_device_list *devices;
} ph_fleet_settings;

/* Unless automatic, it fails if a device cannot be opened. */
ph_status ph_fleet_create(ph_fleet **out, const ph_fleet_settings *settings, ph_error *error);
/* Close its point sets first. Accepts null. */
void ph_fleet_destroy(ph_fleet *fleet);

const ph_backend *ph_fleet_backend(const ph_fleet *fleet, ph_curve_id curve);

#endif
