/* Chooses among the back ends that this machine can run. */
#ifndef PH_BACKEND_SELECT_H
#define PH_BACKEND_SELECT_H

#include "backend/device_pool.h"

typedef struct {
    const char *name; /* Under auto, the name of the CPU back end. */
    const ph_backend *on_curve[PH_CURVE_COUNT];
    ph_device_pool *device_pool; /* Null if only the CPU is used. */
} ph_backend_choice;

/* Chooses a CPU back end by name, or the fastest with "auto". The choice needs no closing. */
ph_status ph_backend_select(ph_backend_choice *choice, const char *name, ph_error *error);

typedef struct {
    const char
        *name; /* Any of PH_BACKEND_NAMES, and cuda or opencl may list devices: "cuda:0,2". */
    uint64_t device_budget; /* Bytes on each device, or zero for most of its memory. */
    /* Under auto, the caller adds GPUs to the device pool. Otherwise the pool looks for them once
     * it has had enough work. */
    bool caller_finds_gpus;
} ph_backend_request;

#define PH_BACKEND_NAMES "auto, cuda, opencl, ifma, avx2, adx or portable"

/* Opens a CPU or GPU back end. */
ph_status ph_backend_open(ph_backend_choice *choice, const ph_backend_request *request,
                          ph_error *error);
/* Close its point sets first. */
void ph_backend_close(ph_backend_choice *choice);

#endif
