/* What a job did with a device. Unlike phases, these overlap, and are reported after they end. */
#ifndef PH_BASE_ACTIVITY_H
#define PH_BASE_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PH_UPLOAD, /* The first four are timed by the device's own events, and have a queue each. */
    PH_KERNEL,
    PH_SORTING, /* Kernels that sort the next chunk, while the other kernels add this one. */
    PH_DOWNLOAD,
    PH_CONVERSION,      /* The host fills or empties a pinned buffer. */
    PH_SYNCHRONISATION, /* The host waits for an event. */
    PH_PREPARATION,     /* A device loads its kernels, and is tested. */
    PH_FALLBACK,        /* A device has failed, and the work starts again on the CPU. */
    PH_ACTIVITY_KIND_COUNT,
} ph_activity_kind;

typedef struct {
    ph_activity_kind kind;
    const char *kernel; /* Its name, which lasts forever, or null. */
    const char *cause;  /* Of a fallback, or null. */
    unsigned device;    /* Its place among those in use. */
    double start;       /* On ph_monotonic_seconds. */
    double end;
    uint64_t bytes;
} ph_activity;

/* `category` and `stage` are in assay's terms. */
typedef struct {
    const char *name;
    const char *category;
    const char *stage;
} ph_activity_meaning;

extern const ph_activity_meaning PH_ACTIVITIES[PH_ACTIVITY_KIND_COUNT];

static inline const char *ph_activity_name(const ph_activity *activity)
{
    return activity->kernel ? activity->kernel : PH_ACTIVITIES[activity->kind].name;
}

static inline bool ph_ends_at_device_event(const ph_activity *activity)
{
    return activity->kind <= PH_DOWNLOAD;
}

/* A Chrome trace event, with times counted from `origin`, or null. Each device has a row for each
 * queue and one for the host. */
struct json_t *ph_activity_event(const ph_activity *activity, double origin);

#endif
