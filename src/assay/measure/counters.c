#include "assay/measure/counters.h"

#include "base/integer.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HARDWARE(name)                                                                             \
    {                                                                                              \
        .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name                                 \
    }
#define SOFTWARE(name)                                                                             \
    {                                                                                              \
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name                                 \
    }
#define LOADS(cache, result)                                                                       \
    {                                                                                              \
        .type = PERF_TYPE_HW_CACHE,                                                                \
        .config = PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16          \
    }

static const struct {
    const char *name;
    as_event event;
} EVENTS[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", LOADS(L1D, ACCESS)},
    {"L1-dcache-load-misses", LOADS(L1D, MISS)},
    {"L1-icache-load-misses", LOADS(L1I, MISS)},
    {"LLC-loads", LOADS(LL, ACCESS)},
    {"LLC-load-misses", LOADS(LL, MISS)},
    {"dTLB-load-misses", LOADS(DTLB, MISS)},
    {"iTLB-load-misses", LOADS(ITLB, MISS)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
};

bool as_event_find(as_event *event, const char *name)
{
    for (size_t i = 0; i < PH_LENGTH(EVENTS); i++) {
        if (strcmp(EVENTS[i].name, name) == 0) {
            *event = EVENTS[i].event;
            return true;
        }
    }
    char *end = NULL;
    *event = (as_event){.type = PERF_TYPE_RAW,
                        .config = name[0] == 'r' ? strtoull(name + 1, &end, 16) : 0};
    return end && end != name + 1 && !*end;
}

static bool is_event(const as_event *event, as_event other)
{
    return event->type == other.type && event->config == other.config;
}

/* Children inherit the counter, and their exec turns it on. */
static int open_event(const as_event *event, int leader)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = event->type,
        .config = event->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = event->is_user_only,
        .exclude_hv = event->is_user_only,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

int as_event_probe(as_event *event)
{
    const bool is_switches = is_event(event, (as_event)SOFTWARE(CONTEXT_SWITCHES));
    /* These happen only in the kernel, so in user space alone they would read a false zero. */
    const bool needs_kernel = is_switches || is_event(event, (as_event)SOFTWARE(CPU_MIGRATIONS));
    int descriptor = open_event(event, -1);
    if (descriptor < 0 && (errno == EACCES || errno == EPERM) && !needs_kernel) {
        event->is_user_only = true;
        descriptor = open_event(event, -1);
    }
    if (descriptor >= 0)
        return close(descriptor);
    event->is_from_usage = is_switches;
    return is_switches ? 0 : errno;
}

void as_counters_open(as_counters *counters, const as_event *events, size_t count)
{
    /* Instructions are counted only while cycles are, so that IPC is a true ratio. */
    int cycles = -1;
    counters->events = events;
    counters->count = count;
    for (size_t i = 0; i < count; i++) {
        const bool is_instructions = is_event(&events[i], (as_event)HARDWARE(INSTRUCTIONS));
        counters->descriptors[i] =
            events[i].is_from_usage ? -1 : open_event(&events[i], is_instructions ? cycles : -1);
        if (is_event(&events[i], (as_event)HARDWARE(CPU_CYCLES)))
            cycles = counters->descriptors[i];
    }
}

void as_counters_close(as_counters *counters, as_reading *readings, const struct rusage *usage)
{
    for (size_t i = 0; i < counters->count; i++) {
        struct {
            uint64_t value;
            uint64_t enabled;
            uint64_t running;
        } raw;
        readings[i] = (as_reading){NAN, false};
        if (counters->events[i].is_from_usage)
            readings[i].value = (double)(usage->ru_nvcsw + usage->ru_nivcsw);
        else if (read(counters->descriptors[i], &raw, sizeof raw) == sizeof raw && raw.running > 0)
            readings[i] =
                (as_reading){(double)raw.value * ((double)raw.enabled / (double)raw.running),
                             raw.running < raw.enabled};
    }
    for (size_t i = 0; i < counters->count; i++) {
        if (counters->descriptors[i] >= 0)
            close(counters->descriptors[i]);
    }
}
