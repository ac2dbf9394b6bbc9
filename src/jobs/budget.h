/* How --memory-limit is shared between the engine and the rest of the process. */
#ifndef PH_JOBS_BUDGET_H
#define PH_JOBS_BUDGET_H

#include "base/limit.h"
#include "jobs/settings.h"

typedef struct {
    uint64_t total;
    unsigned connections;  /* At once. */
    uint64_t result_bytes; /* For finished jobs, when they are kept in memory. */
    uint64_t allowance;    /* What the process may grow by, outside the engine. */
} ph_budget;

ph_budget ph_plan_budget(const ph_service_settings *settings);

/* Makes the allocator give freed memory back. Call it before any thread starts. */
void ph_tame_allocator(void);

#endif
