#include "backend/device_pool.h"

#include "backend/device_self_test.h"
#include "base/clock.h"
#include "base/limit.h"
#include "base/thread.h"

#include <math.h>
#include <stdlib.h>

/* Estimates, in rows for each CPU thread. Below the first, the CPU finishes a proof within a
 * device's fixed costs. The second takes the CPU about as long as a driver takes to start. */
enum { FEWEST_DEVICE_ROWS = 1 << 12, DRIVER_START_ROWS = 1 << 17 };
enum { MOST_COUNTED_FAILURES = 6 };
#define POLL_SECONDS 0.05

/* The pool's lock guards all but `device` and `is_tested`, which belong to the workload that has
 * set `is_busy`. */
typedef struct {
    ph_device device;
    bool is_tested[PH_CURVE_COUNT];
    bool is_busy;
    bool is_disabled;       /* It failed its self-test, and is never used again. */
    bool needs_reset;       /* It gave a wrong result, so its next user closes it first. */
    unsigned failures;      /* In a row. */
    uint64_t backoff_until; /* Other devices are preferred until `workloads_done` reaches this. */
} device_slot;

/* It starts with a ph_cpu, so that the CPU's operations can be called on it. */
typedef struct {
    ph_cpu cpu;
    ph_device_pool *pool;
} pool_backend;

struct ph_device_pool {
    ph_device_pool_settings settings;
    ph_backend_ops ops;
    pool_backend on_curve[PH_CURVE_COUNT];

    pthread_mutex_t lock;
    pthread_cond_t freed; /* Signalled when a device is released. */
    unsigned searches;    /* For GPUs, by the pool itself. */
    double next_search; /* The earliest time for another. It is infinite during one, or if none may
                           start. */
    bool has_searcher;
    pthread_t searcher;
    uint64_t rows_seen; /* In all workloads that were large enough for a device. */
    uint64_t workloads_done;
    ph_error open_error; /* Why a device could not be opened. It is emptied once reported. */
    ph_device_limits smallest_limits;
    device_slot slots[PH_MOST_DEVICES];
    /* Set after the slots and `smallest_limits`, so that those can be read without the lock. */
    atomic_uint count;
    atomic_uint enabled_count;
};

/* One workload's use of a device. */
typedef struct {
    ph_device_backend on_device; /* First, so that `acquire` can find the lease from it. */
    ph_device_pool *pool;
    device_slot *slot; /* Null until a device is acquired. */
    bool needs_reset;
    bool failed_self_test;
} device_lease;

static ph_device_pool *pool_of(const ph_backend *backend)
{
    return ((const pool_backend *)backend)->pool;
}

/* No other thread reads the slots while `count` is zero, so this needs no lock. */
ph_status ph_device_pool_add(ph_device_pool *pool, const ph_device_list *devices, ph_error *error)
{
    ph_status status = PH_OK;
    unsigned count = 0;
    pool->smallest_limits = (ph_device_limits){.budget = UINT64_MAX};
    uint64_t largest_buffer = UINT64_MAX;
    for (unsigned i = 0; i < devices->count; i++) {
        ph_device *device = &pool->slots[count].device;
        ph_device_init(device, &devices->items[i], count, pool->settings.budget);
        if (ph_device_open(device, error) != PH_OK) {
            status = PH_DEVICE_ERROR;
            ph_device_destroy(device);
            continue;
        }
        if (device->limits.budget < pool->smallest_limits.budget)
            pool->smallest_limits = device->limits;
        largest_buffer = ph_min(largest_buffer, device->limits.largest_buffer);
        count++;
    }
    pool->smallest_limits.largest_buffer = largest_buffer;
    pool->count = count;
    pool->enabled_count = count;
    return status;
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

/* The caller holds the lock. */
static bool is_passed_over(const ph_device_pool *pool, const device_slot *slot)
{
    return slot->is_disabled || slot->backoff_until > pool->workloads_done;
}

/* Whether a driver would fit within the job's memory limit. Neither the driver's needs nor the
 * job's are known here, so both are overestimated. */
static bool can_afford_drivers(const ph_workload *workload, const ph_job *job)
{
    const uint64_t more = workload->rows * 4 * sizeof(ph_scalar) + PH_DRIVER_BYTES;
    return job->memory_limit == 0 || ph_resident_bytes() + more <= job->memory_limit;
}

/* `error` is left empty unless a GPU was found and could not be opened. */
static void search(ph_device_pool *pool, ph_error *error)
{
    ph_device_list devices;
    if (ph_find_gpus(&devices, error) != PH_OK ||
        ph_device_pool_add(pool, &devices, error) == PH_OK)
        *error->message = '\0';
}

/* The caller holds the lock. */
static void end_search(ph_device_pool *pool)
{
    pool->next_search = ph_monotonic_seconds() + ph_gpu_retry_seconds(++pool->searches);
}

static void *search_in_background(void *argument)
{
    ph_device_pool *pool = argument;
    ph_error error;
    search(pool, &error);
    pthread_mutex_lock(&pool->lock);
    pool->open_error = error;
    end_search(pool);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* The caller holds the lock. The last searcher never takes it again, so it is safe to join. */
static void search_again(ph_device_pool *pool)
{
    if (pool->has_searcher)
        pthread_join(pool->searcher, NULL);
    pool->next_search = INFINITY;
    pool->has_searcher = ph_start_thread(&pool->searcher, search_in_background, pool) == 0;
    if (!pool->has_searcher)
        end_search(pool);
}

/* Starts the drivers once the work so far takes the CPU as long as starting them would. Only the
 * first try delays the workload. The caller holds the lock. */
static void start_if_worthwhile(ph_device_pool *pool, const ph_workload *workload,
                                const ph_job *job)
{
    pool->rows_seen += workload->rows;
    if (pool->count > 0 || ph_monotonic_seconds() < pool->next_search ||
        pool->rows_seen < (uint64_t)DRIVER_START_ROWS * ph_job_threads(job) ||
        !can_afford_drivers(workload, job))
        return;
    if (pool->searches > 0) {
        search_again(pool);
        return;
    }
    search(pool, &pool->open_error);
    end_search(pool);
}

/* Prefers a device that has the workload's points already. Devices that failed recently are used
 * only if all have. The caller holds the lock. */
static device_slot *find_free_slot(ph_device_pool *pool, const ph_workload *workload)
{
    device_slot *found = NULL;
    bool are_all_passed_over = true;
    for (unsigned i = 0; i < pool->count; i++)
        are_all_passed_over &= is_passed_over(pool, &pool->slots[i]);
    for (device_slot *slot = pool->slots; slot < pool->slots + pool->count; slot++) {
        if (slot->is_busy || (are_all_passed_over ? slot->is_disabled : is_passed_over(pool, slot)))
            continue;
        for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
            if (ph_device_has_points(&slot->device, workload->sets[i]))
                return slot;
        }
        found = found ? found : slot;
    }
    return found;
}

static bool is_too_small(const ph_device_pool *pool, uint64_t rows, unsigned threads)
{
    return pool->settings.is_automatic && rows < (uint64_t)FEWEST_DEVICE_ROWS * threads;
}

static bool should_use_device(ph_device_pool *pool, const ph_workload *workload, ph_job *job)
{
    if (is_too_small(pool, workload->rows, ph_job_threads(job)))
        return false;
    pthread_mutex_lock(&pool->lock);
    start_if_worthwhile(pool, workload, job);
    const ph_error error = pool->open_error;
    *pool->open_error.message = '\0';
    pthread_mutex_unlock(&pool->lock);
    if (*error.message)
        report_fallback(job, 0, &error);
    return pool->enabled_count > 0;
}

/* Waits only briefly for a free device, so that the caller can check for cancellation. */
static ph_status try_to_acquire(device_lease *lease, ph_error *error)
{
    ph_device_pool *pool = lease->pool;
    pthread_mutex_lock(&pool->lock);
    const bool has_device = pool->enabled_count > 0;
    if (has_device && !find_free_slot(pool, lease->on_device.workload))
        ph_await_until(&pool->freed, &pool->lock, ph_monotonic_seconds() + POLL_SECONDS);
    lease->slot = find_free_slot(pool, lease->on_device.workload);
    if (lease->slot) {
        lease->slot->is_busy = true;
        lease->needs_reset = lease->slot->needs_reset;
        lease->slot->needs_reset = false;
    }
    pthread_mutex_unlock(&pool->lock);
    return has_device ? PH_OK
                      : ph_fail(error, PH_DEVICE_ERROR, "every device has failed its self-test");
}

/* Drops all that the device holds, and has it tested again before its next use. */
static void reset(device_slot *slot)
{
    ph_device_close(&slot->device);
    memset(slot->is_tested, 0, sizeof slot->is_tested);
}

/* Waits for a device, opens it, and tests it if this is its first use on the curve. */
static ph_status acquire(ph_device_backend *on_device, ph_job *job)
{
    device_lease *lease = (device_lease *)on_device;
    while (!lease->slot) {
        PH_TRY(ph_job_poll(job));
        PH_TRY(try_to_acquire(lease, &job->error));
    }
    if (lease->needs_reset)
        reset(lease->slot);
    ph_device *device = &lease->slot->device;
    bool *is_tested = &lease->slot->is_tested[on_device->backend.curve->id];
    PH_TRY(ph_device_open(device, &job->error));
    ph_device_mark_used(device, on_device->workload);
    if (!*is_tested)
        PH_TRY(ph_device_self_test(&lease->failed_self_test, device, on_device->cpu, job));
    *is_tested = true;
    on_device->device = device;
    return PH_OK;
}

/* A device that failed is passed over for the next 4 workloads, and for four times as many after
 * each further failure in a row. The caller holds the lock. */
static void count_failure(const ph_device_pool *pool, device_slot *slot)
{
    slot->failures = (unsigned)ph_min(slot->failures + 1, MOST_COUNTED_FAILURES);
    slot->backoff_until = pool->workloads_done + ph_power_of_two(2 * slot->failures);
}

/* Returns the device to the pool, given the status of the workload that ran on it. */
static void release(const device_lease *lease, ph_status status)
{
    device_slot *slot = lease->slot;
    if (!slot)
        return;
    if (status == PH_DEVICE_ERROR || *lease->on_device.wiping_error.message)
        reset(slot);
    pthread_mutex_lock(&lease->pool->lock);
    slot->is_busy = false;
    slot->is_disabled = lease->failed_self_test;
    lease->pool->workloads_done++;
    if (status == PH_DEVICE_ERROR)
        count_failure(lease->pool, slot);
    lease->pool->enabled_count -= lease->failed_self_test;
    pthread_cond_broadcast(&lease->pool->freed);
    pthread_mutex_unlock(&lease->pool->lock);
}

/* By now another workload may have the device, so a reset is left to whoever takes it next. */
static void record_check(const device_lease *lease, bool has_passed)
{
    device_slot *slot = lease->slot;
    pthread_mutex_lock(&lease->pool->lock);
    if (has_passed) {
        slot->failures = 0;
        slot->backoff_until = 0;
    } else {
        slot->needs_reset = true;
        count_failure(lease->pool, slot);
    }
    pthread_mutex_unlock(&lease->pool->lock);
}

static ph_status run_on_cpu(const ph_cpu *cpu, const ph_workload *workload, ph_job *job)
{
    return cpu->backend.ops->dispatch(&cpu->backend, workload, job);
}

/* Results that fail their check may come from bad input or from a faulty device. The device is at
 * fault only if the CPU's results pass. */
static ph_status check_device_results(const device_lease *lease, ph_job *job)
{
    const ph_device *device = &lease->slot->device;
    const ph_status status = ph_workload_check(lease->on_device.workload, job);
    if (status == PH_OK)
        record_check(lease, true);
    if (status != PH_INVALID)
        return status;
    ph_job_phase(job, "repeat on CPU");
    PH_TRY(run_on_cpu(lease->on_device.cpu, lease->on_device.workload, job));
    record_check(lease, false);
    ph_error_set(&job->error,
                 "it gave a wrong result: its proof did not verify, but the CPU's did");
    ph_device_fail(device, &job->error);
    if (!lease->pool->settings.is_automatic)
        return PH_DEVICE_ERROR;
    report_fallback(job, device->index, &job->error);
    return PH_OK;
}

static ph_status dispatch(const ph_backend *backend, const ph_workload *workload, ph_job *job)
{
    ph_device_pool *pool = pool_of(backend);
    const ph_cpu *cpu = &pool->settings.cpus[backend->curve->id];
    if (pool->settings.is_automatic && !should_use_device(pool, workload, job))
        return run_on_cpu(cpu, workload, job);
    device_lease lease = {.on_device = {.cpu = cpu,
                                        .workload = workload,
                                        .limits = pool->smallest_limits,
                                        .job = job,
                                        .acquire = acquire},
                          .pool = pool};
    const ph_status status = ph_device_backend_run(&lease.on_device);
    release(&lease, status);
    if (status == PH_OK)
        return lease.slot ? check_device_results(&lease, job) : ph_workload_check(workload, job);
    if (status != PH_DEVICE_ERROR || !pool->settings.is_automatic)
        return status;
    report_fallback(job, lease.slot ? lease.slot->device.index : 0, &job->error);
    ph_job_phase(job, "fallback");
    return run_on_cpu(cpu, workload, job);
}

static unsigned device_count(const ph_backend *backend, uint64_t rows, unsigned threads)
{
    ph_device_pool *pool = pool_of(backend);
    return is_too_small(pool, rows, threads) ? 0 : pool->enabled_count;
}

static void points_close(ph_points *points)
{
    if (!points)
        return;
    ph_device_pool *pool = pool_of(points->backend);
    for (unsigned i = 0; i < pool->count; i++)
        ph_device_evict_points(&pool->slots[i].device, points);
    pool->settings.cpus->backend.ops->points_close(points);
}

ph_status ph_device_pool_create(ph_device_pool **out, const ph_device_pool_settings *settings,
                                ph_error *error)
{
    ph_device_pool *pool = *out = calloc(1, sizeof *pool);
    if (!pool)
        return ph_fail_memory(error);
    pool->settings = *settings;
    pool->ops = *settings->cpus->backend.ops;
    pool->ops.dispatch = dispatch;
    pool->ops.device_count = device_count;
    pool->ops.points_close = points_close;
    for (size_t curve = 0; curve < PH_CURVE_COUNT; curve++) {
        pool->on_curve[curve] = (pool_backend){settings->cpus[curve], pool};
        pool->on_curve[curve].cpu.backend.ops = &pool->ops;
    }
    pthread_mutex_init(&pool->lock, NULL);
    ph_monotonic_condition_init(&pool->freed);
    if (settings->devices) {
        pool->next_search = INFINITY;
        ph_device_pool_add(pool, settings->devices, &pool->open_error);
    }
    if (settings->is_automatic || !*pool->open_error.message)
        return PH_OK;
    *error = pool->open_error;
    ph_device_pool_destroy(pool);
    *out = NULL;
    return PH_DEVICE_ERROR;
}

void ph_device_pool_destroy(ph_device_pool *pool)
{
    if (!pool)
        return;
    if (pool->has_searcher)
        pthread_join(pool->searcher, NULL);
    for (unsigned i = 0; i < pool->count; i++)
        ph_device_destroy(&pool->slots[i].device);
    pthread_cond_destroy(&pool->freed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

const ph_backend *ph_device_pool_backend(const ph_device_pool *pool, ph_curve_id curve)
{
    return &pool->on_curve[curve].cpu.backend;
}

const ph_device_info *ph_device_pool_info(const ph_device_pool *pool, unsigned index)
{
    return index < pool->count ? &pool->slots[index].device.info : NULL;
}
