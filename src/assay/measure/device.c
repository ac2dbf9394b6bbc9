#include "assay/measure/device.h"

#include "assay/judge/pool.h"
#include "assay/measure/nvml.h"
#include "assay/measure/tree.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/timeline.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The pause between samples is longer where they would take over a tenth of the time. */
enum { PAUSE_MILLISECONDS = 10, LONGEST_PAUSE_MILLISECONDS = 1000, PAUSE_PER_COST = 10 };

typedef struct {
    double ours;    /* NaN if the processes are not listed. */
    double in_use;  /* By everyone. NaN if unknown. */
    bool is_opaque; /* Some of that may be ours, without showing as such. */
} reading;

typedef struct {
    double on_device[AS_MOST_DEVICES];
    double together; /* At one moment. NaN until there is a sample. */
} peaks;

struct as_device_watch {
    pid_t launcher;
    const as_device_list *list;
    pthread_t thread;
    int stop; /* An eventfd. */
    double in_use_before[AS_MOST_DEVICES];
    peaks by_process;
    peaks by_rise;
};

static void note_devices(as_case *c, const as_device_list *list)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    bool all_share = true;
    for (const as_device *d = list->devices; d < list->devices + list->count; d++) {
        fprintf(out, "%s%s (%s)", d > list->devices ? ", " : "", d->name,
                d->shares_memory ? "no memory of its own" : as_show(d->bytes, AS_BYTES).text);
        all_share &= d->shares_memory;
    }
    fclose(out);
    as_case_note_condition(c, AS_DEVICES, "%s", (char *)as_must(text));
    free(text);
    if (all_share)
        as_case_note_condition(c, AS_UNIFIED_MEMORY, "detected");
}

ph_status as_declare_device(as_case *c, ph_error *error)
{
    if (as_plan_extracts(&c->plan, AS_DEVICE_MEMORY))
        return PH_OK;
    const as_device_list *list = as_find_devices();
    size_t last = as_case_add_metric(c, AS_DEVICE_MEMORY, AS_BYTES);
    if (list->count > 0)
        note_devices(c, list);
    else
        as_case_note_condition(c, AS_DEVICES, AS_NO_DEVICES "%s", list->obstacle);
    if (list->count > 0 && !as_has_unified_memory(c)) {
        last = as_case_add_metric(c, AS_DEVICE_HEADROOM, AS_BYTES);
        if (last != AS_NO_METRIC)
            as_case_set_sense(c, last, AS_HIGHER_IS_BETTER);
    }
    return last == AS_NO_METRIC ? ph_fail(error, PH_BAD_INPUT, "there are too many metrics")
                                : PH_OK;
}

/* In a container, NVML lists the host's process ids, or none. */
static reading read_device(const as_device *device, pid_t launcher)
{
    as_device_process processes[AS_MOST_DEVICE_PROCESSES];
    size_t count = 0;
    const bool is_listed = as_list_device_processes(processes, &count, device);
    reading seen = {.ours = is_listed ? 0 : NAN, .is_opaque = count == 0};
    double listed_bytes = seen.ours;
    for (const as_device_process *p = processes; p < processes + count; p++) {
        listed_bytes += p->bytes;
        if (as_descends_from(p->pid, launcher))
            seen.ours += p->bytes;
        else
            seen.is_opaque |= p->pid <= 0 || (kill(p->pid, 0) != 0 && errno == ESRCH);
    }
    seen.is_opaque |= isnan(seen.ours);
    seen.in_use = device->shares_memory ? listed_bytes : as_device_bytes_in_use(device);
    return seen;
}

static void raise_peaks(peaks *highest, const double *bytes, size_t count)
{
    double together = NAN;
    for (size_t i = 0; i < count; i++) {
        if (isnan(bytes[i]))
            continue;
        highest->on_device[i] = fmax(highest->on_device[i], bytes[i]);
        together = fmax(together, 0) + fmax(bytes[i], 0);
    }
    highest->together = fmax(highest->together, together);
}

static void take_sample(as_device_watch *watch)
{
    double ours[AS_MOST_DEVICES];
    double rises[AS_MOST_DEVICES];
    const size_t count = watch->list->count;
    for (size_t i = 0; i < count; i++) {
        const reading seen = read_device(&watch->list->devices[i], watch->launcher);
        ours[i] = seen.ours;
        rises[i] = seen.is_opaque ? seen.in_use - watch->in_use_before[i] : 0;
    }
    raise_peaks(&watch->by_process, ours, count);
    raise_peaks(&watch->by_rise, rises, count);
}

static void *keep_watch(void *argument)
{
    as_device_watch *watch = argument;
    for (;;) {
        const double start = ph_monotonic_seconds();
        take_sample(watch);
        const double pause = 1e3 * PAUSE_PER_COST * (ph_monotonic_seconds() - start);
        const double bounded = fmin(fmax(pause, PAUSE_MILLISECONDS), LONGEST_PAUSE_MILLISECONDS);
        if (poll(&(struct pollfd){watch->stop, POLLIN, 0}, 1, (int)bounded) > 0)
            return NULL;
    }
}

as_device_watch *as_watch_device(pid_t launcher)
{
    const as_device_list *list = as_find_devices();
    if (list->count == 0)
        return NULL;
    as_device_watch *watch = as_allocate(1, sizeof *watch);
    *watch = (as_device_watch){.launcher = launcher,
                               .list = list,
                               .stop = eventfd(0, EFD_CLOEXEC),
                               .by_process.together = NAN,
                               .by_rise.together = NAN};
    for (size_t i = 0; i < list->count; i++)
        watch->in_use_before[i] = read_device(&list->devices[i], launcher).in_use;
    if (watch->stop >= 0 && pthread_create(&watch->thread, NULL, keep_watch, watch) == 0)
        return watch;
    if (watch->stop >= 0)
        close(watch->stop);
    free(watch);
    return NULL;
}

/* Room on one device is no use to a job that has filled another, so the fullest one counts. */
static void take_headroom(as_case *c, double *values, const as_device_list *list,
                          const peaks *highest)
{
    const size_t metric = as_case_find_metric(c, AS_DEVICE_HEADROOM);
    double budget = 0;
    for (size_t i = 0; metric != AS_NO_METRIC && i < list->count; i++) {
        const double room = list->devices[i].bytes - highest->on_device[i];
        if (highest->on_device[i] > 0 && !isnan(room) && !(room >= values[metric])) {
            values[metric] = room;
            budget = list->devices[i].bytes;
        }
    }
    if (highest->together > 0)
        as_case_note_condition(c, AS_DEVICE_BUDGET, "%.0f bytes",
                               fmax(budget, as_device_pool(c).budget));
}

static void take_values(const as_device_watch *watch, as_case *c, double *values)
{
    const size_t metric = as_case_find_metric(c, AS_DEVICE_MEMORY);
    const bool is_estimated = !(watch->by_process.together > 0) && watch->by_rise.together > 0;
    const bool is_by_rise = is_estimated || isnan(watch->by_process.together);
    const peaks *highest = is_by_rise ? &watch->by_rise : &watch->by_process;
    values[metric] = highest->together;
    c->metrics[metric].is_estimated |= is_estimated;
    if (!as_has_unified_memory(c)) {
        take_headroom(c, values, watch->list, highest);
        const size_t headroom = as_case_find_metric(c, AS_DEVICE_HEADROOM);
        c->metrics[headroom].is_estimated |= is_estimated;
    } else if (highest->together > 0) {
        const size_t memory = as_case_find_metric(c, AS_MEMORY);
        values[memory] += highest->together;
        c->metrics[memory].is_estimated = true;
    }
}

void as_end_device_watch(as_device_watch *watch, as_case *c, double *values)
{
    if (!watch)
        return;
    eventfd_write(watch->stop, 1);
    pthread_join(watch->thread, NULL);
    close(watch->stop);
    if (!as_plan_extracts(&c->plan, AS_DEVICE_MEMORY))
        take_values(watch, c, values);
    free(watch);
}
