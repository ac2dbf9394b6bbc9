#include "base/pool.h"

#include "base/memory.h"
#include "base/thread.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct run {
    ph_pool_task *task;
    void *context;
    uint64_t count;
    const atomic_bool *is_paused; /* Or null. */
    atomic_uint_fast64_t next_index;
    unsigned helpers; /* Pool threads now inside this run. */
    struct run *next;
} run;

typedef struct {
    ph_pool *pool;
    pthread_t thread;
    bool is_started;
} helper;

struct ph_pool {
    pthread_mutex_t lock;
    pthread_cond_t run_added;
    pthread_cond_t helper_done; /* With a run, or with starting another. */
    run *runs;                  /* Oldest first. */
    bool is_stopping;
    unsigned helper_count;
    unsigned claimed;  /* Helpers that some thread has begun to start. */
    unsigned starting; /* Those of them whose start has not returned yet. */
    int start_error;   /* An errno value. */
    helper helpers[];
};

static bool is_run_paused(const run *work)
{
    return work->is_paused && atomic_load(work->is_paused);
}

static void work_on(run *work, unsigned worker)
{
    for (uint64_t index; (index = atomic_fetch_add(&work->next_index, 1)) < work->count;) {
        work->task(work->context, index, worker);
        if (worker > 0 && is_run_paused(work))
            return;
    }
}

static run *find_unfinished(const ph_pool *pool)
{
    run *work = pool->runs;
    while (work && (atomic_load(&work->next_index) >= work->count || is_run_paused(work)))
        work = work->next;
    return work;
}

static void *help(void *argument);

/* Starting a thread takes tens of microseconds, so each new thread helps to start the rest. The
 * lock is held on entry and on return. */
static void start_helpers(ph_pool *pool)
{
    while (pool->start_error == 0 && pool->claimed < pool->helper_count) {
        helper *next = &pool->helpers[pool->claimed++];
        next->pool = pool;
        pool->starting++;
        pthread_mutex_unlock(&pool->lock);
        const int code = ph_start_thread(&next->thread, help, next);
        pthread_mutex_lock(&pool->lock);
        next->is_started = code == 0;
        if (code != 0)
            pool->start_error = code;
        if (--pool->starting == 0)
            pthread_cond_broadcast(&pool->helper_done);
    }
}

static void *help(void *argument)
{
    const helper *self = argument;
    ph_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    start_helpers(pool);
    while (!pool->is_stopping) {
        run *work = find_unfinished(pool);
        if (!work) {
            pthread_cond_wait(&pool->run_added, &pool->lock);
            continue;
        }
        work->helpers++;
        pthread_mutex_unlock(&pool->lock);
        work_on(work, (unsigned)(self - pool->helpers) + 1);
        pthread_mutex_lock(&pool->lock);
        if (--work->helpers == 0)
            pthread_cond_broadcast(&pool->helper_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

ph_status ph_pool_create(ph_pool **out, unsigned threads, ph_error *error)
{
    *out = NULL;
    if (threads < 1 || threads > PH_MOST_THREADS)
        return ph_fail(error, PH_BAD_ARGUMENT, "the thread count must be from 1 to %d, not %u",
                       PH_MOST_THREADS, threads);
    ph_pool *pool = calloc(1, sizeof *pool + (threads - 1) * sizeof(helper));
    if (!pool)
        return ph_fail_memory(error);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->run_added, NULL);
    pthread_cond_init(&pool->helper_done, NULL);
    pool->helper_count = threads - 1;
    pthread_mutex_lock(&pool->lock);
    start_helpers(pool);
    while (pool->starting > 0)
        pthread_cond_wait(&pool->helper_done, &pool->lock);
    const int code = pool->start_error;
    pthread_mutex_unlock(&pool->lock);
    if (code != 0) {
        ph_pool_destroy(pool);
        ph_error_set_system(error, code, "start", "that many threads");
        return PH_NO_MEMORY;
    }
    *out = pool;
    return PH_OK;
}

unsigned ph_pool_threads(const ph_pool *pool)
{
    return pool->helper_count + 1;
}

/* The link that points to `work`, or the last link when `work` is null. */
static run **link_to(ph_pool *pool, const run *work)
{
    run **link = &pool->runs;
    while (*link != work)
        link = &(*link)->next;
    return link;
}

void ph_pool_run(ph_pool *pool, uint64_t count, ph_pool_task *task, void *context,
                 const atomic_bool *is_paused)
{
    run work = {.task = task, .context = context, .count = count, .is_paused = is_paused};
    if (count <= 1 || pool->helper_count == 0) {
        work_on(&work, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = &work;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->run_added);

    work_on(&work, 0);

    pthread_mutex_lock(&pool->lock);
    *link_to(pool, &work) = work.next;
    while (work.helpers > 0)
        pthread_cond_wait(&pool->helper_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void ph_pool_resume(ph_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->run_added);
    pthread_mutex_unlock(&pool->lock);
}

void ph_pool_destroy(ph_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->run_added);
    for (unsigned i = 0; i < pool->helper_count; i++) {
        if (pool->helpers[i].is_started)
            pthread_join(pool->helpers[i].thread, NULL);
    }
    pthread_cond_destroy(&pool->helper_done);
    pthread_cond_destroy(&pool->run_added);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
