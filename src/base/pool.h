/* A thread pool that any number of callers share. */
#ifndef PH_BASE_POOL_H
#define PH_BASE_POOL_H

#include "base/status.h"

#include <stdatomic.h>
#include <stdint.h>

enum { PH_MOST_THREADS = 1024 };

typedef struct ph_pool ph_pool;

/* `worker` is below the pool's thread count, and no two tasks of one run hold the same one at the
 * same time, so it can index scratch memory. The thread that called ph_pool_run is worker 0. */
typedef void ph_pool_task(void *context, uint64_t index, unsigned worker);

/* Starts threads - 1 threads, as each caller works too. They receive no signals. */
ph_status ph_pool_create(ph_pool **out, unsigned threads, ph_error *error);

unsigned ph_pool_threads(const ph_pool *pool);

/* Runs `task` for each index below `count`, starting them in order, and waits for all. While
 * `is_paused`, which may be null, is set, the pool's threads start none of these tasks. The calling
 * thread ignores the flag, so it must do its own waiting, within a task. */
void ph_pool_run(ph_pool *pool, uint64_t count, ph_pool_task *task, void *context,
                 const atomic_bool *is_paused);

/* Call it after clearing a run's `is_paused`, so that the pool's threads return to that run. */
void ph_pool_resume(ph_pool *pool);

/* No run may be in progress. Accepts null. */
void ph_pool_destroy(ph_pool *pool);

#endif
