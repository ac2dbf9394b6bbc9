#include "backend/fleet.h"

#include "backend/self_test.h"
#include "base/clock.h"
#include "base/limit.h"

#include <stdlib.h>

/* Estimates, in rows for each thread of the CPU. The first is a proof that takes the CPU about as
 * long as a device's fixed costs, and the second, as long as starting a driver. */
enum { FEWEST_ROWS = 1 << 12, ROWS_TO_START = 1 << 17 };
enum { MOST_COUNTED_FAILURES = 6 };
#define DRIVER_BYTES ((uint64_t)1 << 30)
#define POLL_SECONDS 0.05

typedef struct {
    ph_device device;
    bool is_busy;
    bool is_retired;  /* It failed its self-test. */
    bool needs_reset; /* It gave a wrong result, so its next user closes it first. */
    bool is_tested[PH_CURVE_COUNT];
    unsigned failures;    /* In a row. */
    uint64_t rests_until; /* In the fleet's visits, unless every device is resting. */
} berth;

/* The CPU's operations find their kernels in it too. */
typedef struct {
    ph_cpu cpu;
    ph_fleet *fleet;
} fleet_backend;

struct ph_fleet {
    ph_fleet_settings settings;
    ph_backend_ops ops;
    fleet_backend on_curve[PH_CURVE_COUNT];

    pthread_mutex_t lock;
    pthread_cond_t freed;
    bool has_started;
    uint64_t rows_forgone;
    uint64_t visits;
    ph_error starting_error; /* Yet to be reported, unless it is empty. */
    ph_device_limits least;
    berth berths[PH_MOST_DEVICES];
    atomic_uint count; /* The berths below it, and `least`, are ready. */
    atomic_uint working_count;
};

typedef struct {
    ph_visit visit;
    ph_fleet *fleet;
    berth *berth;
    bool needs_reset;
    bool is_wrong;
} stay;

static ph_fleet *fleet_of(const ph_backend *backend)
{
    return ((const fleet_backend *)backend)->fleet;
}

/* A device that does not open is left out, and its reason kept. */
static void start(ph_fleet *fleet, const ph_device_list *devices)
{
    unsigned count = 0;
    fleet->least = (ph_device_limits){.budget = UINT64_MAX};
    uint64_t largest_buffer = UINT64_MAX;
    for (unsigned i = 0; i < devices->count; i++) {
        ph_device *device = &fleet->berths[count].device;
        ph_error error;
        ph_device_init(device, &devices->items[i], count, fleet->settings.budget);
        if (ph_device_open(device, &error) != PH_OK) {
            fleet->starting_error = error;
            ph_device_destroy(device);
            continue;
        }
        if (device->limits.budget < fleet->least.budget)
            fleet->least = device->limits;
        largest_buffer = ph_min(largest_buffer, device->limits.largest_buffer);
        count++;
    }
    fleet->least.largest_buffer = largest_buffer;
    fleet->has_started = true;
    fleet->count = count;
    fleet->working_count = count;
}

static void report_fallback(ph_job *job, unsigned device, const ph_error *cause)
{
    const double now = ph_monotonic_seconds();
    ph_job_report(job, &(ph_activity){.kind = PH_FALLBACK,
                                      .cause = cause->message,
                                      .device = device,
                                      .start = now,
                                      .end = now});
}

/* The caller holds the lock, as for the next three. */
static bool is_resting(const ph_fleet *fleet, const berth *b)
{
    return b->is_retired || b->rests_until > fleet->visits;
}

/* Generous, since nothing states a driver's memory, or the job's own, here. */
static bool can_afford_drivers(const ph_workload *workload, const ph_job *job)
{
    const uint64_t more = workload->rows * 4 * sizeof(ph_scalar) + DRIVER_BYTES;
    return job->memory_limit == 0 || ph_resident_bytes() + more <= job->memory_limit;
}

static void start_if_repaid(ph_fleet *fleet, const ph_workload *workload, const ph_job *job)
{
    fleet->rows_forgone += workload->rows;
    if (fleet->has_started || fleet->rows_forgone < (uint64_t)ROWS_TO_START * ph_job_threads(job) ||
        !can_afford_drivers(workload, job))
        return;
    ph_device_list devices;
    ph_find_gpus(&devices);
    start(fleet, &devices);
}

/* Of those that are free, one that holds the key comes first. */
static berth *find_berth(ph_fleet *fleet, const ph_workload *workload)
{
    berth *found = NULL;
    bool are_all_resting = true;
    for (unsigned i = 0; i < fleet->count; i++)
        are_all_resting &= is_resting(fleet, &fleet->berths[i]);
    for (berth *b = fleet->berths; b < fleet->berths + fleet->count; b++) {
        if (b->is_busy || (are_all_resting ? b->is_retired : is_resting(fleet, b)))
            continue;
        for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
            if (ph_device_holds(&b->device, workload->sets[i]))
                return b;
        }
        found = found ? found : b;
    }
    return found;
}

static bool is_too_small(const ph_fleet *fleet, uint64_t rows, unsigned threads)
{
    return fleet->settings.is_automatic && rows < (uint64_t)FEWEST_ROWS * threads;
}

static bool would_gain(ph_fleet *fleet, const ph_workload *workload, ph_job *job)
{
    if (is_too_small(fleet, workload->rows, ph_job_threads(job)))
        return false;
    pthread_mutex_lock(&fleet->lock);
    start_if_repaid(fleet, workload, job);
    const ph_error error = fleet->starting_error;
    *fleet->starting_error.message = '\0';
    pthread_mutex_unlock(&fleet->lock);
    if (*error.message)
        report_fallback(job, 0, &error);
    return fleet->working_count > 0;
}

/* Waits a short while at most, so that the caller can poll. */
static ph_status try_for_berth(stay *s, ph_error *error)
{
    ph_fleet *fleet = s->fleet;
    pthread_mutex_lock(&fleet->lock);
    const bool has_device = fleet->working_count > 0;
    if (has_device && !find_berth(fleet, s->visit.workload))
        ph_await_until(&fleet->freed, &fleet->lock, ph_monotonic_seconds() + POLL_SECONDS);
    s->berth = find_berth(fleet, s->visit.workload);
    if (s->berth) {
        s->berth->is_busy = true;
        s->needs_reset = s->berth->needs_reset;
        s->berth->needs_reset = false;
    }
    pthread_mutex_unlock(&fleet->lock);
    return has_device ? PH_OK
                      : ph_fail(error, PH_DEVICE_ERROR, "every device has failed its self-test");
}

/* Drops all that the device holds, and has it tested again before its next use. */
static void reset(berth *b)
{
    ph_device_close(&b->device);
    memset(b->is_tested, 0, sizeof b->is_tested);
}

static ph_status claim(ph_visit *visit, ph_job *job)
{
    stay *s = (stay *)visit;
    while (!s->berth) {
        PH_TRY(ph_job_poll(job));
        PH_TRY(try_for_berth(s, &job->error));
    }
    if (s->needs_reset)
        reset(s->berth);
    ph_device *device = &s->berth->device;
    bool *is_tested = &s->berth->is_tested[visit->backend.curve->id];
    PH_TRY(ph_device_open(device, &job->error));
    ph_device_begin(device, visit->workload);
    if (!*is_tested)
        PH_TRY(ph_test_device(&s->is_wrong, device, visit->cpu, job));
    *is_tested = true;
    visit->device = device;
    return PH_OK;
}

/* A device that failed is passed over for the next 4 workloads, and for four times as many after
 * each further failure in a row. The caller holds the lock. */
static void count_failure(const ph_fleet *fleet, berth *b)
{
    b->failures = (unsigned)ph_min(b->failures + 1, MOST_COUNTED_FAILURES);
    b->rests_until = fleet->visits + ph_power_of_two(2 * b->failures);
}

static void leave(const stay *s, ph_status status)
{
    berth *b = s->berth;
    if (!b)
        return;
    if (status == PH_DEVICE_ERROR || *s->visit.wiping_error.message)
        reset(b);
    pthread_mutex_lock(&s->fleet->lock);
    b->is_busy = false;
    b->is_retired = s->is_wrong;
    s->fleet->visits++;
    if (status == PH_DEVICE_ERROR)
        count_failure(s->fleet, b);
    s->fleet->working_count -= s->is_wrong;
    pthread_cond_broadcast(&s->fleet->freed);
    pthread_mutex_unlock(&s->fleet->lock);
}

/* By now another workload may have the device, so a reset is left to whoever takes it next. */
static void record_verdict(const stay *s, bool was_right)
{
    berth *b = s->berth;
    pthread_mutex_lock(&s->fleet->lock);
    if (was_right) {
        b->failures = 0;
        b->rests_until = 0;
    } else {
        b->needs_reset = true;
        count_failure(s->fleet, b);
    }
    pthread_mutex_unlock(&s->fleet->lock);
}

static ph_status run_on_cpu(const ph_cpu *cpu, const ph_workload *workload, ph_job *job)
{
    return cpu->backend.ops->dispatch(&cpu->backend, workload, job);
}

/* Results that fail their check may come from bad input or from a faulty device. The device is at
 * fault only if the CPU's results pass. */
static ph_status check_device_results(const stay *s, ph_job *job)
{
    const ph_device *device = &s->berth->device;
    const ph_status status = ph_workload_check(s->visit.workload, job);
    if (status == PH_OK)
        record_verdict(s, true);
    if (status != PH_INVALID)
        return status;
    ph_job_phase(job, "repeat on CPU");
    PH_TRY(run_on_cpu(s->visit.cpu, s->visit.workload, job));
    record_verdict(s, false);
    ph_error_set(&job->error,
                 "it gave a wrong result: its proof did not verify, but the CPU's did");
    ph_device_blame(device, &job->error);
    if (!s->fleet->settings.is_automatic)
        return PH_DEVICE_ERROR;
    report_fallback(job, device->place, &job->error);
    return PH_OK;
}

static ph_status dispatch(const ph_backend *backend, const ph_workload *workload, ph_job *job)
{
    ph_fleet *fleet = fleet_of(backend);
    const ph_cpu *cpu = &fleet->settings.cpus[backend->curve->id];
    if (fleet->settings.is_automatic && !would_gain(fleet, workload, job))
        return run_on_cpu(cpu, workload, job);
    stay s = {.visit = {.cpu = cpu,
                        .workload = workload,
                        .limits = fleet->least,
                        .job = job,
                        .claim = claim},
              .fleet = fleet};
    const ph_status status = ph_visit_run(&s.visit);
    leave(&s, status);
    if (status == PH_OK)
        return s.berth ? check_device_results(&s, job) : ph_workload_check(workload, job);
    if (status != PH_DEVICE_ERROR || !fleet->settings.is_automatic)
        return status;
    report_fallback(job, s.berth ? s.berth->device.place : 0, &job->error);
    ph_job_phase(job, "fallback");
    return run_on_cpu(cpu, workload, job);
}

static unsigned device_count(const ph_backend *backend, uint64_t rows, unsigned threads)
{
    ph_fleet *fleet = fleet_of(backend);
    return is_too_small(fleet, rows, threads) ? 0 : fleet->working_count;
}

static void points_close(ph_points *points)
{
    if (!points)
        return;
    ph_fleet *fleet = fleet_of(points->backend);
    for (unsigned i = 0; i < fleet->count; i++)
        ph_device_forget(&fleet->berths[i].device, points);
    fleet->settings.cpus->backend.ops->points_close(points);
}

ph_status ph_fleet_create(ph_fleet **out, const ph_fleet_settings *settings, ph_error *error)
{
    ph_fleet *fleet = *out = calloc(1, sizeof *fleet);
    if (!fleet)
        return ph_fail_memory(error);
    fleet->settings = *settings;
    fleet->ops = *settings->cpus->backend.ops;
    fleet->ops.dispatch = dispatch;
    fleet->ops.device_count = device_count;
    fleet->ops.points_close = points_close;
    for (size_t curve = 0; curve < PH_CURVE_COUNT; curve++) {
        fleet->on_curve[curve] = (fleet_backend){settings->cpus[curve], fleet};
        fleet->on_curve[curve].cpu.backend.ops = &fleet->ops;
    }
    pthread_mutex_init(&fleet->lock, NULL);
    ph_monotonic_condition_init(&fleet->freed);
    if (settings->devices)
        start(fleet, settings->devices);
    if (settings->is_automatic || !*fleet->starting_error.message)
        return PH_OK;
    *error = fleet->starting_error;
    ph_fleet_destroy(fleet);
    *out = NULL;
    return PH_DEVICE_ERROR;
}

void ph_fleet_destroy(ph_fleet *fleet)
{
    if (!fleet)
        return;
    for (unsigned i = 0; i < fleet->count; i++)
        ph_device_destroy(&fleet->berths[i].device);
    pthread_cond_destroy(&fleet->freed);
    pthread_mutex_destroy(&fleet->lock);
    free(fleet);
}

const ph_backend *ph_fleet_backend(const ph_fleet *fleet, ph_curve_id curve)
{
    return &fleet->on_curve[curve].cpu.backend;
}
