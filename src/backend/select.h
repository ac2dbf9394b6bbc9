/* Chooses among the back ends that this machine can run. */
#ifndef PH_BACKEND_SELECT_H
#define PH_BACKEND_SELECT_H

#include "backend/fleet.h"

typedef struct {
    const char *name; /* Under auto, that of the CPU's. */
    const ph_backend *on_curve[PH_CURVE_COUNT];
    ph_fleet *fleet;
} ph_backend_choice;

/* One of the CPU's, or with "auto" the fastest of them. The choice needs no closing. */
ph_status ph_backend_select(ph_backend_choice *choice, const char *name, ph_error *error);

typedef struct {
    const char *name;       /* Any of PH_BACKEND_NAMES, and a driver's may end in ":0,2". */
    uint64_t device_budget; /* Zero is most of each device's memory. */
    bool starts_at_once;    /* Otherwise auto looks for GPUs only once they would repay it. */
} ph_backend_request;

#define PH_BACKEND_NAMES "auto, cuda, opencl, ifma, avx2, adx or portable"

ph_status ph_backend_open(ph_backend_choice *choice, const ph_backend_request *request,
                          ph_error *error);
/* Close its point sets first. */
void ph_backend_close(ph_backend_choice *choice);

#endif
