/* Performance counters over a command and all its threads and children. */
#ifndef AS_MEASURE_COUNTERS_H
#define AS_MEASURE_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>

enum { AS_MOST_EVENTS = 20, AS_MOST_CORE_KINDS = 3 };

typedef struct {
    uint32_t type;
    uint64_t config;
    /* A hybrid processor has a performance monitoring unit (PMU) for each kind of core. These are
     * the types of those to open the event on. If all are zero, the kernel chooses one. */
    uint32_t pmus[AS_MOST_CORE_KINDS];
    bool misses_some_cores; /* Some kind of core cannot count it. */
    bool is_user_only;
    bool is_from_usage; /* Context switches, where perf may not count them. */
} as_event;

typedef struct {
    double value;      /* NaN if it was never counted. */
    bool is_estimated; /* Scaled up, because it was not counted for part of the run. */
} as_reading;

typedef struct {
    const as_event *events; /* Borrowed. */
    size_t count;
    int descriptors[AS_MOST_EVENTS][AS_MOST_CORE_KINDS];
} as_counters;

/* Takes perf's common names, and rNNNN for a raw event. */
bool as_event_find(as_event *event, const char *name);

/* Tries the event on each kind of core, and narrows it to user space or turns to rusage if need be.
 * Returns an errno value, which is zero if any kind of core can count it. */
int as_event_probe(as_event *event);

/* The same, with the PMUs that `folder` describes in place of those in sysfs. */
int as_event_probe_in(as_event *event, const char *folder);

/* Counts whatever the calling process executes from now on in its children, but not itself. */
void as_counters_open(as_counters *counters, const as_event *events, size_t count);

/* Call this once the children have been reaped, with their total usage. */
void as_counters_close(as_counters *counters, as_reading *readings, const struct rusage *usage);

#endif
