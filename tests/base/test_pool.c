#include "base/integer.h"
#include "base/pool.h"
#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { THREADS = 4, CALLERS = 6, ROUNDS = 20, MOST_TASKS = 64 };

typedef struct {
    ph_pool *pool;
    pthread_t thread;
    unsigned visits[MOST_TASKS]; /* Not atomic: the pool must order these writes for the caller. */
    atomic_bool is_busy[THREADS];
    atomic_uint faults;
} caller;

static void visit(void *context, uint64_t index, unsigned worker)
{
    caller *c = context;
    const bool is_on_caller = pthread_equal(pthread_self(), c->thread);
    c->faults += atomic_exchange(&c->is_busy[worker], true) || is_on_caller != (worker == 0);
    c->visits[index]++;
    sched_yield();
    c->is_busy[worker] = false;
}

static void *run_rounds(void *context)
{
    caller *c = context;
    c->thread = pthread_self();
    for (unsigned round = 0; round < ROUNDS; round++) {
        const unsigned count = round * 7 % MOST_TASKS;
        memset(c->visits, 0, sizeof c->visits);
        ph_pool_run(c->pool, count, visit, c, NULL);
        for (unsigned i = 0; i < MOST_TASKS; i++)
            c->faults += c->visits[i] != (i < count);
    }
    return NULL;
}

static ph_pool *create_pool(unsigned threads)
{
    ph_pool *pool = NULL;
    ph_error error;
    assert_int_equal(ph_pool_create(&pool, threads, &error), PH_OK);
    assert_int_equal(ph_pool_threads(pool), threads);
    return pool;
}

static void callers_share_a_pool_and_each_task_runs_once(void **state)
{
    (void)state;
    for (unsigned size = 1; size <= THREADS; size += THREADS - 1) {
        ph_pool *pool = create_pool(size);
        caller callers[CALLERS];
        pthread_t threads[CALLERS];
        for (size_t i = 0; i < CALLERS; i++) {
            callers[i] = (caller){.pool = pool};
            assert_int_equal(pthread_create(&threads[i], NULL, run_rounds, &callers[i]), 0);
        }
        for (size_t i = 0; i < CALLERS; i++)
            pthread_join(threads[i], NULL);
        for (size_t i = 0; i < CALLERS; i++)
            assert_int_equal(callers[i].faults, 0);
        ph_pool_destroy(pool);
    }
}

typedef struct {
    pthread_barrier_t everyone;
    bool blocks_signals[THREADS];
} meeting;

static void meet(void *context, uint64_t index, unsigned worker)
{
    (void)index;
    meeting *m = context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    m->blocks_signals[worker] = sigismember(&blocked, SIGTERM);
    pthread_barrier_wait(&m->everyone);
}

static void all_threads_work_at_once_and_only_the_caller_takes_signals(void **state)
{
    (void)state;
    ph_pool *pool = create_pool(THREADS);
    meeting m = {0};
    pthread_barrier_init(&m.everyone, NULL, THREADS);
    ph_pool_run(pool, THREADS, meet, &m, NULL);
    for (size_t worker = 0; worker < THREADS; worker++)
        assert_int_equal(m.blocks_signals[worker], worker != 0);
    pthread_barrier_destroy(&m.everyone);
    ph_pool_destroy(pool);
}

static void thread_counts_out_of_range_are_refused(void **state)
{
    (void)state;
    const unsigned counts[] = {0, PH_MOST_THREADS + 1, UINT32_MAX};
    for (size_t i = 0; i < PH_LENGTH(counts); i++) {
        ph_pool *pool = NULL;
        ph_error error;
        assert_int_equal(ph_pool_create(&pool, counts[i], &error), PH_BAD_ARGUMENT);
        assert_null(pool);
    }
}

static atomic_int starts_left = INT32_MAX;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
int __real_ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
int __wrap_ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

int __wrap_ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    return starts_left-- == 0 ? EAGAIN : __real_ph_start_thread(thread, run, argument);
}
// NOLINTEND(bugprone-reserved-identifier)

static void any_thread_that_cannot_start_fails_the_pool(void **state)
{
    (void)state;
    enum { MANY = 40 };
    for (int started = 0; started < MANY - 1; started++) {
        ph_pool *pool = NULL;
        ph_error error;
        starts_left = started;
        assert_int_equal(ph_pool_create(&pool, MANY, &error), PH_NO_MEMORY);
        assert_null(pool);
        assert_non_null(strstr(error.message, "start that many threads"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_share_a_pool_and_each_task_runs_once),
        cmocka_unit_test(all_threads_work_at_once_and_only_the_caller_takes_signals),
        cmocka_unit_test(thread_counts_out_of_range_are_refused),
        cmocka_unit_test(any_thread_that_cannot_start_fails_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
