/* Linked into a copy of the command, this estimates its time on as many cores as --threads says.
 * It runs every task on one core, and deals each to whichever thread would have been free first.
 * That shows serial sections and imbalance, and not contention for memory or locks. */
#include "base/clock.h"
#include "base/pool.h"

#include <stdio.h>

static double started_at;
static double in_tasks;
static double dealt_out;
static unsigned threads = 1;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses this name.
void __wrap_ph_pool_run(ph_pool *pool, uint64_t count, ph_pool_task *task, void *context,
                        const atomic_bool *is_paused);

void __wrap_ph_pool_run(ph_pool *pool, uint64_t count, ph_pool_task *task, void *context,
                        const atomic_bool *is_paused)
{
    (void)is_paused;
    double busy_until[PH_MOST_THREADS] = {0};
    double last = 0;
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
    dealt_out += last;
}
// NOLINTEND(bugprone-reserved-identifier)

static __attribute__((constructor)) void start_clock(void)
{
    started_at = ph_monotonic_seconds();
}

static __attribute__((destructor)) void report(void)
{
    const double serial = ph_monotonic_seconds() - started_at - in_tasks;
    fprintf(stderr, "work %.3f s, of which serial %.3f s; estimated on %u cores %.3f s\n",
            serial + in_tasks, serial, threads, serial + dealt_out);
}
