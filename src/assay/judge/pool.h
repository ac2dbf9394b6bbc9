/* The budgets that memory is judged against: the host's, and a device's if it has its own. */
#ifndef AS_JUDGE_POOL_H
#define AS_JUDGE_POOL_H

#include "assay/record/record.h"

/* The metric for what a run left free on the fullest device that it used. */
#define AS_DEVICE_HEADROOM "device-headroom"

/* Conditions. The budget is noted once a run has used a device. */
#define AS_DEVICES "devices"
#define AS_DEVICE_BUDGET "device budget"
#define AS_UNIFIED_MEMORY "unified memory"
/* How AS_DEVICES starts where there are none. The reason follows. */
#define AS_NO_DEVICES "not measured: "

typedef struct {
    const char *prefix;            /* For "memory" and "headroom" in a sentence: "" or "device ". */
    size_t metric;                 /* Or AS_NO_METRIC. */
    double budget;                 /* Zero if unknown. */
    double headroom[AS_ARM_COUNT]; /* After the worst peak. NaN if unknown. */
} as_pool;

/* Then the metric `memory` includes the device's, and the host's pool is the only one. */
bool as_has_unified_memory(const as_case *c);

/* Whether any run has a figure for device memory, even zero. */
bool as_device_was_watched(const as_case *c);

as_pool as_host_pool(const as_case *c);

/* It has no metric if memory is unified, or if no run used a device. */
as_pool as_device_pool(const as_case *c);

/* The one that the class, and a claim about memory, are about. */
as_pool as_claimed_pool(const as_case *c);

#endif
