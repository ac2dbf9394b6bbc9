#include "assay/measure/counters.h"

#include "assay/support/kernel_files.h"
#include "base/integer.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HARDWARE(name) {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name}
#define SOFTWARE(name) {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name}
#define LOADS(cache, result)                                                                       \
    {.type = PERF_TYPE_HW_CACHE,                                                                   \
     .config = PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16}

/* A generic event names its PMU in the high half of `config`. Headers before Linux 5.13 lack this
 * constant, which later ones call PERF_PMU_TYPE_SHIFT. */
enum { PMU_TYPE_SHIFT = 32 };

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

/* Opens the event for one kind of core, or returns -1. Children inherit the counter, and their exec
 * turns it on. */
static int open_event(const as_event *event, size_t kind, int leader)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = event->type,
        .config = event->config | (uint64_t)event->pmus[kind] << PMU_TYPE_SHIFT,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = event->is_user_only,
        .exclude_hv = event->is_user_only,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

/* An event with no PMUs has one counter, in the first place. */
static bool has_counter(const as_event *event, size_t kind)
{
    return !event->is_from_usage && (kind == 0 || event->pmus[kind]);
}

/* A raw code means different things on different kinds of core, so it is left to the kernel, which
 * counts it on the performance cores. */
static void find_pmus(as_event *event, const char *folder)
{
    static const char *const files[AS_MOST_CORE_KINDS] = {"cpu_core/type", "cpu_atom/type",
                                                          "cpu_lowpower/type"};
    uint32_t pmus[AS_MOST_CORE_KINDS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < AS_MOST_CORE_KINDS; i++) {
        pmus[count] = (uint32_t)strtoul(as_read_kernel_file(folder, files[i]).text, NULL, 10);
        count += pmus[count] != 0;
    }
    if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE)
        memcpy(event->pmus, pmus, sizeof pmus);
    event->misses_some_cores = event->type == PERF_TYPE_RAW && count > 1;
}

/* Returns zero if any of the event's counters opens, and otherwise an errno value. */
static int try_event(as_event *event)
{
    bool is_open = false;
    int code = 0;
    for (size_t kind = 0; kind < AS_MOST_CORE_KINDS && has_counter(event, kind); kind++) {
        const int descriptor = open_event(event, kind, -1);
        if (descriptor < 0)
            code = errno;
        else
            close(descriptor);
        is_open |= descriptor >= 0;
    }
    event->misses_some_cores |= is_open && code != 0;
    return is_open ? 0 : code;
}

int as_event_probe_in(as_event *event, const char *folder)
{
    const bool is_switches = is_event(event, (as_event)SOFTWARE(CONTEXT_SWITCHES));
    /* These happen only in the kernel, so in user space alone they would read a false zero. */
    const bool needs_kernel = is_switches || is_event(event, (as_event)SOFTWARE(CPU_MIGRATIONS));
    find_pmus(event, folder);
    int code = try_event(event);
    if ((code == EACCES || code == EPERM) && !needs_kernel) {
        event->is_user_only = true;
        code = try_event(event);
    }
    event->is_from_usage = is_switches && code != 0;
    return is_switches ? 0 : code;
}

int as_event_probe(as_event *event)
{
    return as_event_probe_in(event, "/sys/bus/event_source/devices");
}

void as_counters_open(as_counters *counters, const as_event *events, size_t count)
{
    /* Instructions are counted only while cycles are, so that IPC is a true ratio. A group cannot
     * span PMUs, so each kind of core has its own. */
    const int *cycles = NULL;
    counters->events = events;
    counters->count = count;
    for (size_t i = 0; i < count; i++) {
        const bool is_grouped = cycles && is_event(&events[i], (as_event)HARDWARE(INSTRUCTIONS));
        for (size_t kind = 0; kind < AS_MOST_CORE_KINDS; kind++) {
            const int leader = is_grouped ? cycles[kind] : -1;
            counters->descriptors[i][kind] =
                has_counter(&events[i], kind) ? open_event(&events[i], kind, leader) : -1;
        }
        if (is_event(&events[i], (as_event)HARDWARE(CPU_CYCLES)))
            cycles = counters->descriptors[i];
    }
}

/* Each counter is enabled whenever the command is on any core, but runs only while it is on the
 * counter's kind of core. So the counts and running times add up, and only the enabled time that
 * remains was missed. Scaling each counter alone would count the whole run once for each kind. */
static as_reading read_event(const int descriptors[AS_MOST_CORE_KINDS])
{
    uint64_t value = 0;
    uint64_t enabled = 0;
    uint64_t running = 0;
    for (size_t kind = 0; kind < AS_MOST_CORE_KINDS; kind++) {
        struct {
            uint64_t value;
            uint64_t enabled;
            uint64_t running;
        } raw;
        if (descriptors[kind] < 0 || read(descriptors[kind], &raw, sizeof raw) != sizeof raw)
            continue;
        value += raw.value;
        running += raw.running;
        enabled = ph_max(enabled, raw.enabled);
    }
    if (running == 0)
        return (as_reading){NAN, false};
    if (running >= enabled)
        return (as_reading){(double)value, false};
    return (as_reading){(double)value * ((double)enabled / (double)running), true};
}

void as_counters_close(as_counters *counters, as_reading *readings, const struct rusage *usage)
{
    const as_reading switches = {(double)(usage->ru_nvcsw + usage->ru_nivcsw), false};
    for (size_t i = 0; i < counters->count; i++)
        readings[i] =
            counters->events[i].is_from_usage ? switches : read_event(counters->descriptors[i]);
    for (size_t i = 0; i < counters->count; i++) {
        for (size_t kind = 0; kind < AS_MOST_CORE_KINDS; kind++) {
            if (counters->descriptors[i][kind] >= 0)
                close(counters->descriptors[i][kind]);
        }
    }
}
