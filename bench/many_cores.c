/* Linked into a copy of the command, this estimates its time on as many cores as --threads says.
 * It runs every task on one core, and deals each to whichever thread would have been free first.
 * That shows serial sections and imbalance, and not contention for memory or locks. Writes to
 * an output are taken to follow one another. The wait for the disk at the end is reported apart: it
 * depends on the disk's speed, and this slow run gives the disk longer than a real one would. */
#include "base/clock.h"
#include "base/output.h"
#include "base/pool.h"

#include <stdio.h>

static double started_at;
static double in_tasks;
static double dealt_out;
static double writing; /* In the current run of tasks. */
static double syncing;
static uint64_t synced_bytes;
static unsigned threads = 1;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
ph_status __real_ph_output_write(ph_output *output, const void *bytes, size_t size,
                                 ph_error *error);
ph_status __wrap_ph_output_write(ph_output *output, const void *bytes, size_t size,
                                 ph_error *error);
ph_status __real_ph_output_sync(ph_output *output, ph_error *error);
ph_status __wrap_ph_output_sync(ph_output *output, ph_error *error);
void __wrap_ph_pool_run(ph_pool *pool, uint64_t count, ph_pool_task *task, void *context,
                        const atomic_bool *is_paused);

void __wrap_ph_pool_run(ph_pool *pool, uint64_t count, ph_pool_task *task, void *context,
                        const atomic_bool *is_paused)
{
    (void)is_paused;
    double busy_until[PH_MOST_THREADS] = {0};
    double last = 0;
    writing = 0;
    threads = ph_pool_threads(pool);
    for (uint64_t index = 0; index < count; index++) {
        unsigned worker = 0;
        const double choosing = ph_monotonic_seconds();
        for (unsigned other = 1; other < threads; other++)
            worker = busy_until[other] < busy_until[worker] ? other : worker;
        const double start = ph_monotonic_seconds();
        task(context, index, worker);
        const double seconds = ph_monotonic_seconds() - start;
        started_at += start - choosing;
        in_tasks += seconds;
        busy_until[worker] += seconds;
        last = busy_until[worker] > last ? busy_until[worker] : last;
    }
    dealt_out += last > writing ? last : writing;
}

ph_status __wrap_ph_output_write(ph_output *output, const void *bytes, size_t size, ph_error *error)
{
    const double start = ph_monotonic_seconds();
    const ph_status status = __real_ph_output_write(output, bytes, size, error);
    writing += ph_monotonic_seconds() - start;
    return status;
}

ph_status __wrap_ph_output_sync(ph_output *output, ph_error *error)
{
    const double start = ph_monotonic_seconds();
    const ph_status status = __real_ph_output_sync(output, error);
    syncing += ph_monotonic_seconds() - start;
    synced_bytes += output->written;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)

static __attribute__((constructor)) void start_clock(void)
{
    started_at = ph_monotonic_seconds();
}

static __attribute__((destructor)) void report(void)
{
    const double serial = ph_monotonic_seconds() - started_at - in_tasks - syncing;
    fprintf(stderr, "work %.3f s, of which serial %.3f s; estimated on %u cores %.3f s\n",
            serial + in_tasks, serial, threads, serial + dealt_out);
    if (synced_bytes > 0)
        fprintf(stderr,
                "not counted: the disk must take %.1f MiB, and the last of it took %.3f s\n",
                (double)synced_bytes / (1 << 20), syncing);
}
